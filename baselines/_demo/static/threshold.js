// The slider, and what its threshold does to the held-out rows.
// A point is one threshold, with the precision, recall and macro-F1 that it gave on those rows.

import { byId, element, percent, setText, signed } from "./dom.js";

const NO_SCORES =
  "This model holds no held-out scores. Train it with “offlang train” for a slider.";
const MOST_DIGITS = 12;

// From 0..1 to the chart's viewBox.
const chartX = (threshold) => 10 + 300 * threshold;
const chartY = (share) => 130 - 110 * share;
const withCommas = (number) => number.toLocaleString("en");

// A threshold of null is the model's own decision, and a probability of null is an empty text.
export function showThreshold(model, threshold, flagProbability) {
  const summary = model.thresholds;
  for (const id of ["held-out", "reset", "counts", "threshold-value"]) byId(id).hidden = !summary;
  if (!summary) {
    setText("rule", NO_SCORES);
    return;
  }
  const startingPoint = nearest(summary.points, summary.default ?? 0.5);
  const isMoved = threshold !== null;
  const point = isMoved ? nearest(summary.points, threshold) : startingPoint;

  byId("slider").value = point.threshold;
  setText("threshold-value", point.threshold.toFixed(2));
  setText("rule", flagProbability === null ? "" : rule(model, threshold, flagProbability));
  showCurves(summary.points, point);
  markText(flagProbability);
  showPrecisionAndRecall(point);
  showMacroF1(model, point, isMoved ? startingPoint : null);
  setText("counts", mistakes(model, point));
}

function nearest(points, threshold) {
  const distance = (point) => Math.abs(point.threshold - threshold);
  return points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
}

// Says how the text's probability compares with the threshold, and what follows from that.
function rule(model, threshold, flagProbability) {
  const measure = model.probabilistic ? "probability" : "softmax score";
  const opening = `This text’s ${measure} of ${flaggingLabels(model)} is`;
  const cut = threshold ?? model.thresholds.default;
  if (cut === null) {
    return (
      `${opening} ${flagProbability.toFixed(2)}. ` +
      "No threshold equals the model’s own choice; move the slider to use one."
    );
  }
  const digits = digitsToTellApart(flagProbability, cut);
  const shownProbability = flagProbability.toFixed(digits);
  const shownCut = threshold ?? cut.toFixed(digits);
  return flagProbability >= cut
    ? `${opening} ${shownProbability}, which reaches ${shownCut}, so it is flagged.`
    : `${opening} ${shownProbability}, which is below ${shownCut}, so it is not flagged.`;
}

// Names the first level's labels that count as a flag.
function flaggingLabels(model) {
  const { harmless } = model.thresholds;
  const others = model.tasks[0].labels.filter((label) => label.name !== harmless);
  return others.length === 1 ? others[0].name : `anything but ${harmless}`;
}

// Returns two, or as many more decimals as it takes to see which number is the higher.
function digitsToTellApart(first, second) {
  let digits = 2;
  if (first === second) return digits;
  while (digits < MOST_DIGITS && first.toFixed(digits) === second.toFixed(digits)) digits += 1;
  return digits;
}

function showCurves(points, current) {
  // Precision has no value where nothing is flagged.
  const flagging = points.filter((point) => point.flagged > 0);
  byId("precision-curve").setAttribute("points", curve(flagging, "precision"));
  byId("recall-curve").setAttribute("points", curve(points, "recall"));
  byId("cut").setAttribute("transform", `translate(${chartX(current.threshold)})`);
}

// Returns the coordinates of one measure's line, as SVG writes them.
function curve(points, measure) {
  return points.map((point) => `${chartX(point.threshold)},${chartY(point[measure])}`).join(" ");
}

// Puts the "this text" mark on the chart's axis.
function markText(flagProbability) {
  const mark = byId("this-text");
  mark.setAttribute("visibility", flagProbability === null ? "hidden" : "inherit");
  if (flagProbability === null) return;
  mark.setAttribute("transform", `translate(${chartX(flagProbability)})`);
  mark.setAttribute("text-anchor", anchorInsideChart(flagProbability));
}

function anchorInsideChart(share) {
  if (share < 0.1) return "start";
  return share > 0.9 ? "end" : "middle";
}

function showPrecisionAndRecall(point) {
  const precision = point.flagged > 0 ? percent(point.precision) : "–";
  const recall = percent(point.recall);
  setText("precision", precision);
  setText("recall", recall);
  byId("slider").ariaValueText = `${point.threshold}: precision ${precision}, recall ${recall}`;
}

// Shows each level's macro-F1 and, given a starting point, the change from there.
function showMacroF1(model, point, startingPoint) {
  const rows = point.macro_f1.map((score, level) => {
    const name = element("th", "", model.tasks[level].name);
    name.scope = "row";
    const figure = element("td", "", score.toFixed(3));
    const change = startingPoint ? signed(score - startingPoint.macro_f1[level], 3) : "";
    return element("tr", "", name, figure, element("td", "change", change));
  });
  byId("macro-f1").replaceChildren(...rows);
}

// Says how many held-out rows a threshold flags wrongly, and how many it misses.
function mistakes(model, { flagged, hits }) {
  const { rows, positives } = model.thresholds;
  const counts =
    `Of ${withCommas(rows)} held-out rows, ${withCommas(flagged)} are flagged, ` +
    `${withCommas(flagged - hits)} of them wrongly, ` +
    `and ${withCommas(positives - hits)} are missed.`;
  const hasLevelsBelow = model.tasks.some((task) => task.parent === 0);
  return hasLevelsBelow ? `${counts} The levels below can mend neither mistake.` : counts;
}
