// The verdict under the text box, which stays on the screen, and what may take its place.

import { byId, element, keepRoom, percent, setText } from "./dom.js";
import { pathOf } from "./tree.js";

// They are short, since room is kept for them beside every verdict.
const WARNINGS = {
  language: "Unreliable: not this model’s language",
  scripts: "Unreliable: the text mixes two scripts",
};

export function showVerdict(model, answer, isEmpty) {
  setText("verdict", isEmpty ? "" : pathOf(model, answer));
  byId("verdict").className = badgeStyle(answer);
  setText("spelled", isEmpty ? "" : inBrief(model, answer));
  setText("verdict-by", isEmpty ? "" : `by ${model.short_name}`);
  setText("warning", warningOf(answer));
}

// Its room stays for as long as a second model is chosen, even with nothing to say.
export function showSecondVerdict(answer, asked, isEmpty) {
  const { second } = answer;
  byId("second-room").hidden = asked.second === null;
  let parts = [];
  if (asked.second === answer.model) {
    parts = [element("p", "hint", "The second model is the same as the first.")];
  } else if (second?.about && !isEmpty) {
    const path = [flaggedOrNot(second), pathOf(second.about, second)].filter(Boolean).join(": ");
    parts = [
      element("p", badgeStyle(second), path),
      element("p", "hint", `by ${second.about.name}`),
      element("p", "caution", warningOf(second)),
    ];
  }
  byId("second-verdict").replaceChildren(...parts);
}

// Keeps room for the verdict that each model would give with the longest label of every level.
export function keepRoomForVerdicts({ models, has_twins: hasTwins }) {
  const first = models.map((model) => {
    const meanings = longestOfEachLevel(model, "meaning").filter(Boolean).join(", ");
    const spelled = element("p", "spelled", meanings ? `Flagged: ${meanings}` : "Not flagged");
    return drawStandIn(longestPath(model), spelled, model.short_name);
  });
  const second = models.map((model) => {
    const name = hasTwins ? `${model.short_name}, best-blind` : model.short_name;
    return drawStandIn(`Flagged: ${longestPath(model)}`, "", name);
  });
  keepRoom("first-verdict", first);
  keepRoom("second-verdict", second);
}

function longestOfEachLevel({ tasks }, part) {
  const longest = (texts) => texts.reduce((best, text) => (text.length > best.length ? text : best));
  return tasks.map(({ labels }) => longest(labels.map((label) => label[part])));
}

const longestPath = (model) => longestOfEachLevel(model, "name").join(" → ");

function drawStandIn(path, spelled, name) {
  const warning = element("p", "caution", WARNINGS.language);
  const by = element("p", "hint", `by ${name}`);
  return element("div", "verdict", element("p", "badge", path), spelled, by, warning);
}

// On a low screen the verdict may be under the edge while one types. This scrolls just far enough.
export function bringVerdictIntoView() {
  if (document.activeElement === byId("text")) byId("outcome").scrollIntoView({ block: "nearest" });
}

export function badgeStyle({ is_flagged }) {
  if (is_flagged === null) return "badge plain";
  return is_flagged ? "badge" : "badge harmless";
}

const warningOf = (answer) => WARNINGS[answer.warning] ?? "";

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
  if (message !== "") setText("example-note", "");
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
