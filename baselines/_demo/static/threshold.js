// The slider, and what its threshold does to the held-out rows.

import { byId, element, percent, setText, signed } from "./dom.js";

// From 0..1 to the chart's viewBox.
const x = (threshold) => 10 + 300 * threshold;
const y = (share) => 130 - 110 * share;
const count = (number) => number.toLocaleString("en");

// A threshold of null is the model's own decision, and a probability of null is an empty text.
export function showThreshold(model, threshold, flagProbability) {
  const summary = model.thresholds;
  for (const id of ["held-out", "reset", "counts", "threshold-value"]) byId(id).hidden = !summary;
  if (!summary) {
    setText("rule", "This model holds no held-out scores. Train it with “offlang train” for a slider.");
    return;
  }
  const own = summary.default ?? 0.5;
  const point = nearest(summary.points, threshold ?? own);
  byId("slider").value = point.threshold;
  setText("threshold-value", point.threshold.toFixed(2));
  setText("rule", flagProbability === null ? "" : rule(model, threshold, flagProbability));
  showChart(summary.points, point, flagProbability);
  showScores(model, point, threshold === null ? null : nearest(summary.points, own));
}

function nearest(points, threshold) {
  const distance = (point) => Math.abs(point.threshold - threshold);
  return points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
}

function rule(model, threshold, flagProbability) {
  const { harmless, default: own } = model.thresholds;
  const others = model.tasks[0].labels.filter((label) => label.name !== harmless);
  const flagged = others.length === 1 ? others[0].name : `anything but ${harmless}`;
  const measure = model.probabilistic ? "probability" : "softmax score";
  const value = (digits) => `This text’s ${measure} of ${flagged} is ${flagProbability.toFixed(digits)}`;
  const cut = threshold ?? own;
  if (cut === null) {
    return `${value(2)}. No threshold equals the model’s own choice; move the slider to use one.`;
  }
  // As many digits as it takes to see which of the two is higher.
  let digits = 2;
  while (digits < 12 && flagProbability !== cut && flagProbability.toFixed(digits) === cut.toFixed(digits)) {
    digits += 1;
  }
  const limit = threshold ?? cut.toFixed(digits);
  return flagProbability >= cut
    ? `${value(digits)}, which reaches ${limit}, so it is flagged.`
    : `${value(digits)}, which is below ${limit}, so it is not flagged.`;
}

function showChart(points, point, flagProbability) {
  const trace = (some, measure) => some.map((p) => `${x(p.threshold)},${y(p[measure])}`).join(" ");
  // Precision has no value where nothing is flagged.
  byId("precision-curve").setAttribute("points", trace(points.filter((p) => p.flagged), "precision"));
  byId("recall-curve").setAttribute("points", trace(points, "recall"));
  byId("cut").setAttribute("transform", `translate(${x(point.threshold)})`);
  byId("this-text").setAttribute("visibility", flagProbability === null ? "hidden" : "inherit");
  byId("this-text").setAttribute("transform", `translate(${x(flagProbability)})`);
  const anchor = flagProbability < 0.1 ? "start" : flagProbability > 0.9 ? "end" : "middle";
  byId("this-text").setAttribute("text-anchor", anchor);
}

function showScores(model, point, start) {
  const precision = point.flagged ? percent(point.precision) : "–";
  const recall = percent(point.recall);
  setText("precision", precision);
  setText("recall", recall);
  byId("slider").ariaValueText = `${point.threshold}: precision ${precision}, recall ${recall}`;
  byId("macro-f1").replaceChildren(...point.macro_f1.map((score, level) => element(
    "tr",
    "",
    Object.assign(element("th", "", model.tasks[level].name), { scope: "row" }),
    element("td", "", score.toFixed(3)),
    element("td", "change", start ? signed(score - start.macro_f1[level], 3) : ""),
  )));

  const { rows, positives } = model.thresholds;
  const { hits } = point;
  const hasBelow = model.tasks.some((task) => task.parent === 0);
  setText(
    "counts",
    `Of ${count(rows)} held-out rows, ${count(point.flagged)} are flagged, ` +
      `${count(point.flagged - hits)} of them wrongly, ` +
      `and ${count(positives - hits)} are missed.` +
      (hasBelow ? " The levels below can mend neither mistake." : ""),
  );
}
