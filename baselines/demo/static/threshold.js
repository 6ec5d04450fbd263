// The slider, and what its threshold does to the held-out rows.
// A point is one threshold, with the precision, recall and macro-F1 that it gave on those rows.

import { byId, element, percent, setText, signed } from "./dom.js";

const NO_SCORES =
  "This model holds no held-out scores. Train it with “offlang train” for a slider.";
const NO_HARMLESS =
  "No label of this model is known to be harmless. Name it with --harmless for a slider.";
const MOST_DIGITS = 12;

// From 0..1 to the chart's viewBox.
const chartX = (threshold) => 10 + 300 * threshold;
const chartY = (share) => 130 - 110 * share;
const withCommas = (number) => number.toLocaleString("en");

// A threshold of null is the model's own decision, and a probability of null is an empty text.
export function showThreshold(model, threshold, flagProbability) {
  const summary = model.thresholds;
  for (const id of ["chart", "slider", "figures", "reset", "counts", "threshold-value"]) {
    byId(id).toggleAttribute("hidden", !summary);
  }
  if (!summary) {
    byId("threshold-value-moved").hidden = true;
    setText("rule", model.harmless === null ? NO_HARMLESS : NO_SCORES);
    return;
  }
  const point = pointAt(summary, threshold);
  byId("slider").value = point.threshold;
  showValue("threshold-value", summary, threshold);
  setText("rule", flagProbability === null ? "" : rule(model, threshold, flagProbability));
  showCurves(summary.points, point);
  markText(flagProbability);
  showPrecisionAndRecall(point);
  showMacroF1(model, point, threshold === null ? null : pointAt(summary, null));
  setText("counts", mistakes(model, point));
}

// Shows the second model's slider, or hides it if there is no such model or it can have none.
export function showSecondThreshold(model, threshold) {
  const summary = model?.thresholds;
  for (const id of ["second-threshold", "second-scores"]) byId(id).hidden = !summary;
  if (!summary) return;
  const point = pointAt(summary, threshold);
  byId("second-slider").value = point.threshold;
  showValue("second-threshold-value", summary, threshold);
  setText(
    "second-scores",
    `${model.name}: precision ${precisionOf(point)} and recall ${percent(point.recall)} ` +
      "on its held-out rows.",
  );
}

// Returns the point nearest to a threshold, or for null to the model's own.
function pointAt(summary, threshold) {
  const wanted = threshold ?? summary.default ?? 0.5;
  const distance = (point) => Math.abs(point.threshold - wanted);
  return summary.points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
}

// A moved threshold outlasts the visit, so it must be plain that it is not the model's own.
function showValue(id, summary, threshold) {
  setText(id, pointAt(summary, threshold).threshold.toFixed(2));
  byId(`${id}-moved`).hidden = threshold === null;
}

const precisionOf = (point) => (point.flagged > 0 ? percent(point.precision) : "–");

// Says how the text's probability compares with the threshold, and what follows from that.
export function rule(model, threshold, flagProbability) {
  if (model.harmless === null) return "";
  const measure = model.probabilistic ? "probability" : "softmax score";
  const opening = `This text’s ${measure} of ${flaggingLabels(model)} is`;
  if (!model.thresholds) return `${opening} ${flagProbability.toFixed(2)}.`;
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
  const { labels } = model.tasks[0];
  const harmless = labels[model.harmless];
  const others = labels.filter((label) => label !== harmless);
  return others.length === 1 ? others[0].name : `anything but ${harmless.name}`;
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
  const precision = precisionOf(point);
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
