// The verdict under the text box, which stays on the screen, and what may take its place.

import { byId, element, keepRoom, percent, setText } from "./dom.js";
import { pathOf } from "./tree.js";

export function showVerdict(model, answer, isEmpty) {
  setText("verdict", isEmpty ? "" : pathOf(model, answer));
  byId("verdict").className = badgeStyle(answer);
  setText("spelled", isEmpty ? "" : inBrief(model, answer));
  setText("verdict-by", isEmpty ? "" : `by ${model.short_name}`);
  setText("warning", warningOf(answer));
}

// The line stays for as long as a second model is chosen, even with nothing to say.
export function showSecondVerdict(answer, asked, isEmpty) {
  const { second } = answer;
  const line = byId("second-verdict");
  line.hidden = asked.second === null;
  if (asked.second === answer.model) {
    line.replaceChildren(element("span", "hint", "The second model is the same as the first."));
  } else if (second?.about && !isEmpty) {
    const verdict = flaggedOrNot(second) || pathOf(second.about, second);
    line.replaceChildren(`${second.about.name}: `, element("span", badgeStyle(second), verdict));
  } else {
    line.replaceChildren();
  }
}

export function keepRoomForVerdicts(models) {
  keepRoom("first-verdict", models.map(drawLongestVerdict));
}

// Returns the verdict that a model would give with the longest label of every level.
function drawLongestVerdict({ tasks, short_name: name }) {
  const longest = (texts) => texts.reduce((best, text) => (text.length > best.length ? text : best));
  const ofEachLevel = (part) => tasks.map(({ labels }) => longest(labels.map((label) => label[part])));
  const meanings = ofEachLevel("meaning").filter(Boolean).join(", ");
  return element(
    "div",
    "verdict",
    element("p", "badge", ofEachLevel("name").join(" → ")),
    element("p", "spelled", meanings ? `Flagged: ${meanings}` : "Not flagged"),
    element("p", "hint", `by ${name}`),
  );
}

// On a low screen the verdict may be under the edge while one types. This scrolls just far enough.
export function bringVerdictIntoView() {
  if (document.activeElement === byId("text")) byId("outcome").scrollIntoView({ block: "nearest" });
}

export function badgeStyle({ is_flagged }) {
  if (is_flagged === null) return "badge plain";
  return is_flagged ? "badge" : "badge harmless";
}
export const warningOf = (answer) => (answer.warning ? `Careful: ${answer.warning}.` : "");

// Returns the verdict in words, such as "Flagged: offensive, targeted, a group".
export function spelledOut(model, answer) {
  const words = labelsOnPath(model, answer).map((label) => label.meaning || label.name);
  return [flaggedOrNot(answer), words.join(", ")].filter(Boolean).join(": ");
}

// Labels that have no meanings are not spelled out, since that would only repeat the path.
function inBrief(model, answer) {
  const hasMeanings = labelsOnPath(model, answer).some((label) => label.meaning);
  return hasMeanings ? spelledOut(model, answer) : flaggedOrNot(answer);
}

// A model with no harmless label shows its labels, and calls none of them flagged.
function flaggedOrNot({ is_flagged }) {
  if (is_flagged === null) return "";
  return is_flagged ? "Flagged" : "Not flagged";
}

function labelsOnPath(model, { forks }) {
  const reached = forks.filter((fork) => fork.reached);
  return reached.map(({ level, chosen }) => model.tasks[level].labels[chosen]);
}

// Shows why there is no answer. An empty message brings the answer's panels back.
export function showProblem(message) {
  markTraining(false);
  setText("error", message);
  // The panels would describe an earlier text.
  byId("main").classList.toggle("failed", message !== "");
  if (message !== "") {
    setText("warning", "");
    setText("example-note", "");
  }
}

// Shows how far the server is with the models that it trains at its start.
export function showTraining({ step, share }) {
  setText("error", "");
  markTraining(true);
  setText("training-step", `${step}…`);
  byId("training-bar").value = share;
  setText("training-share", percent(share));
}

function markTraining(isTraining) {
  byId("training").hidden = !isTraining;
  byId("main").classList.toggle("training", isTraining);
}
