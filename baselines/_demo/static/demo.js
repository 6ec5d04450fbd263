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

const position = (value) => (value === "" ? null : value === "blind" ? value : Number(value));
const refresh = connect({
  // Half-typed pinyin is not the text, and would switch to the English model.
  isPaused: () => isComposing,
  question: () => ({
    served: catalogue.served,
    text: byId("text").value,
    model: position(byId("model").value),
    second: position(byId("second").value),
    thresholds,
  }),
  onCatalogue: useCatalogue,
  onAnswer: show,
  onProblem: showProblem,
});

function useCatalogue(fresh) {
  const isFirst = catalogue === null;
  const { models, examples, has_twins: hasTwins } = (catalogue = fresh);
  thresholds = models.map(() => null);
  const options = () => models.map((model, at) => Object.assign(
    new Option(`${model.short_name} (${model.language})`, at),
    { title: model.name },
  ));
  byId("model").replaceChildren(new Option("By language", ""), ...options());
  byId("second").replaceChildren(
    new Option("None", ""),
    ...(hasTwins ? [new Option("best-blind, on the same data", "blind")] : []),
    ...(models.length > 1 ? options() : []),
  );
  byId("second-chooser").hidden = byId("second").length === 1;
  byId("examples").replaceChildren(...examples.map((example) => Object.assign(
    element("button", "", example.title),
    { type: "button", lang: example.language, onclick: () => useExample(example) },
  )));
  if (isFirst) byId("text").value ||= examples[0].text;
}

function useExample({ text, dataset, language }) {
  const { models } = catalogue;
  const chosen = models[byId("model").value] ?? models.find((own) => own.language === language);
  if (dataset && chosen?.dataset !== dataset) {
    byId("model").value = models.findIndex((own) => own.dataset === dataset);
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

function exampleNote(text, { is_flagged: isFlagged }) {
  const example = catalogue.examples.find((own) => own.text === text);
  if (!example) return "";
  const outcome = example.is_harmless
    ? (isFlagged ? "flags it: a false alarm" : "rightly lets it pass")
    : (isFlagged ? "flags it" : "lets it pass: a miss, unless it looks for something else");
  return `${example.note} This model ${outcome}.`;
}

function moveThreshold(threshold) {
  thresholds[shown.model] = threshold;
  const probability = byId("text").value.trim() ? shown.flag_probability : null;
  showThreshold(catalogue.models[shown.model], threshold, probability);
  refresh();
}

byId("text").addEventListener("input", (event) => event.isComposing || refresh());
byId("text").addEventListener("compositionstart", () => { isComposing = true; });
byId("text").addEventListener("compositionend", () => {
  isComposing = false;
  refresh();
});
for (const id of ["model", "second"]) byId(id).addEventListener("change", () => refresh());
byId("slider").addEventListener("input", (event) => moveThreshold(event.target.valueAsNumber));
byId("reset").addEventListener("click", () => moveThreshold(null));
refresh();
