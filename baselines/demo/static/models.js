// What the models on show were trained on, and the second beside the first on the same text.

import { byId, directionOf, element, percent, setText } from "./dom.js";
import { highlighted, labelOf } from "./evidence.js";
import { rule } from "./threshold.js";
import { badgeStyle, spelledOut } from "./verdict.js";

export function showOrigins(model, { second }) {
  showOrigin("origin", model.short_name, model);
  byId("second-origin").hidden = !second?.about;
  if (second?.about) showOrigin("second-origin", second.about.name, second.about);
}

function showOrigin(id, name, { origin, sample }) {
  byId(id).replaceChildren(element("b", "", `${name}.`), ` ${origin}`);
  byId(id).className = sample ? "notice" : "hint";
}

// `thresholds` holds the first and the second model's, where null is the model's own.
export function showPair(model, answer, thresholds, isEmpty) {
  const { second } = answer;
  byId("pair").hidden = !second || isEmpty;
  setText("pair-hint", second?.is_training ? howFar(second.progress) : "");
  byId("sides").replaceChildren();
  if (!second || second.is_training) return;
  byId("sides").append(
    drawSide(model.short_name, model, answer, thresholds.first),
    drawSide(second.about.name, second.about, second, thresholds.second),
  );
}

const howFar = ({ step, share }) => `${step}: ${percent(share)}`;

// Returns one model's name, its verdict, the threshold behind that, and its first-level evidence.
function drawSide(name, model, answer, threshold) {
  const [evidence] = answer.evidence;
  const words = element("p", "words", ...highlighted(evidence));
  words.dir = directionOf(evidence.words.map((word) => word.text).join(""));
  const reason = element("p", "hint rule", rule(model, threshold, answer.flag_probability));
  const caption = `Evidence for ${labelOf(model, evidence)}, at level ${model.tasks[0].name}:`;
  return element(
    "div",
    "side",
    element("h3", "", name),
    element("p", badgeStyle(answer), spelledOut(model, answer)),
    element("div", "", reason),
    element("p", "hint", caption),
    words,
  );
}
