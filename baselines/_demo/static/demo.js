// Keeps the page's state, asks whenever a control changes, and hands the answer to the panels.

import { connect } from "./connection.js";
import { byId, element, setText } from "./dom.js";
import { showEvidence } from "./evidence.js";
import { showPair } from "./pair.js";
import { showThreshold } from "./threshold.js";
import { showTree } from "./tree.js";

let catalogue = null;
let thresholds = [];
let shown = null;
let isComposing = false;

const refresh = connect({
  // Half-typed pinyin is not the text, and would switch to the English model.
  isPaused: () => isComposing,
  question: () => ({
    served: catalogue.served,
    text: byId("text").value,
    model: chosenIn("model"),
    second: chosenIn("second"),
    thresholds,
  }),
  onCatalogue: useCatalogue,
  onAnswer: show,
  onProblem: showProblem,
});

// Returns a menu's choice as the server takes it: null, "blind" or a model's position.
function chosenIn(menuId) {
  const { value } = byId(menuId);
  if (value === "") return null;
  return value === "blind" ? value : Number(value);
}

function useCatalogue(newCatalogue) {
  const isFirst = catalogue === null;
  catalogue = newCatalogue;
  thresholds = catalogue.models.map(() => null);
  fillMenus();
  byId("examples").replaceChildren(...catalogue.examples.map(drawExample));
  if (isFirst) byId("text").value ||= catalogue.examples[0].text;
}

function fillMenus() {
  const { models, has_twins: hasTwins } = catalogue;
  byId("model").replaceChildren(new Option("By language", ""), ...models.map(drawOption));
  const second = byId("second");
  second.replaceChildren(new Option("None", ""));
  if (hasTwins) second.append(new Option("best-blind, on the same data", "blind"));
  if (models.length > 1) second.append(...models.map(drawOption));
  byId("second-chooser").hidden = second.length === 1;
}

function drawOption(model, position) {
  const option = new Option(`${model.short_name} (${model.language})`, position);
  option.title = model.name;
  return option;
}

function drawExample(example) {
  const button = element("button", "", example.title);
  button.type = "button";
  button.lang = example.language;
  button.addEventListener("click", () => useExample(example));
  return button;
}

function useExample({ text, dataset, language }) {
  const { models } = catalogue;
  const chosen = models[chosenIn("model")] ?? models.find((model) => model.language === language);
  if (dataset && chosen?.dataset !== dataset) {
    byId("model").value = models.findIndex((model) => model.dataset === dataset);
  }
  byId("text").value = text;
  refresh();
}

function showProblem(message) {
  setText("error", message);
  // The panels would describe an earlier text.
  byId("main").classList.toggle("failed", Boolean(message));
  if (message) for (const id of ["warning", "example-note"]) setText(id, "");
}

function show(answer, { text }) {
  showProblem("");
  shown = answer;
  const model = catalogue.models[answer.model];
  const isEmpty = !text.trim();
  byId("main").classList.toggle("empty", isEmpty);
  setText("warning", answer.warning ? `Careful: ${answer.warning}.` : "");
  setText("example-note", exampleNote(text, answer));
  byId("origin").replaceChildren(element("b", "", `${model.short_name}.`), ` ${model.origin}`);
  byId("origin").className = model.sample ? "notice" : "hint";
  showTree(model, answer, isEmpty);
  showEvidence(model, answer);
  showThreshold(model, thresholds[answer.model], isEmpty ? null : answer.flag_probability);
  showPair(model, answer, isEmpty);
}

// Says what to notice in an example and how the model did, or nothing for any other text.
function exampleNote(text, answer) {
  const example = catalogue.examples.find((candidate) => candidate.text === text);
  if (!example) return "";
  return `${example.note} This model ${outcome(example, answer.is_flagged)}.`;
}

function outcome(example, isFlagged) {
  if (example.is_harmless) return isFlagged ? "flags it: a false alarm" : "rightly lets it pass";
  return isFlagged ? "flags it" : "lets it pass: a miss, unless it looks for something else";
}

function moveThreshold(threshold) {
  thresholds[shown.model] = threshold;
  const probability = byId("text").value.trim() ? shown.flag_probability : null;
  showThreshold(catalogue.models[shown.model], threshold, probability);
  refresh();
}

byId("text").addEventListener("input", (event) => {
  if (!event.isComposing) refresh();
});
byId("text").addEventListener("compositionstart", () => { isComposing = true; });
byId("text").addEventListener("compositionend", () => {
  isComposing = false;
  refresh();
});
for (const id of ["model", "second"]) byId(id).addEventListener("change", () => refresh());
byId("slider").addEventListener("input", (event) => moveThreshold(event.target.valueAsNumber));
byId("reset").addEventListener("click", () => moveThreshold(null));
refresh();
