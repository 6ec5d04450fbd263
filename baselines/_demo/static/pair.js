// A second model beside the first, on the same text.

import { byId, directionOf, element, percent, setText } from "./dom.js";
import { highlighted } from "./evidence.js";
import { spelledOut } from "./tree.js";

export function showPair(model, answer, isEmpty) {
  const { second } = answer;
  byId("pair").hidden = !second || isEmpty;
  setText("pair-hint", second?.is_training ? "Training it now, which takes a few seconds…" : "");
  byId("sides").replaceChildren();
  if (!second || second.is_training) return;
  byId("sides").append(
    drawSide(model.short_name, model, answer),
    drawSide(second.about.name, second.about, second),
  );
}

// Returns one model's name, verdict and first-level evidence.
function drawSide(name, model, answer) {
  const [evidence] = answer.evidence;
  const words = element("p", "words", ...highlighted(evidence));
  words.dir = directionOf(evidence.words.map((word) => word.text).join(""));
  return element(
    "div",
    "side",
    element("h3", "", name),
    element("p", answer.is_flagged ? "badge" : "badge harmless", spelledOut(model, answer)),
    words,
    element("p", "hint", hintFor(model, answer)),
  );
}

function hintFor(model, answer) {
  if (answer.warning) return `Careful: ${answer.warning}.`;
  return model.probabilistic ? `Probability of a flag: ${percent(answer.flag_probability)}` : "";
}
