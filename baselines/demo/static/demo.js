// Asks whenever a control changes, and hands the answer to the panels.

import { connect } from "./connection.js";
import { byId, setText } from "./dom.js";
import { showEvidence } from "./evidence.js";
import { exampleOf, levelOfTip, modelFor, noteOn, showExamples } from "./examples.js";
import { keptExample, keptText, keptThreshold } from "./memory.js";
import { BLIND, chosenIn, fillMenus, showChoice, watchMenus } from "./menus.js";
import { showOrigins, showPair } from "./models.js";
import { showSecondThreshold, showThreshold } from "./threshold.js";
import { showTree } from "./tree.js";
import {
  bringVerdictIntoView, keepRoomForVerdicts, showProblem, showSecondVerdict, showTraining, showVerdict,
} from "./verdict.js";

// The models and examples on offer.
let catalogue = null;
// The answer on the screen, and the question that it answers.
let shown = null;
// The level of evidence that the reader turned to, for this text and this model, or null.
let chosenLevel = null;
let isComposing = false;

const refresh = connect({
  // Half-typed pinyin is not the text, and would switch to the English model.
  isPaused: () => isComposing,
  question,
  onTraining: showTraining,
  onCatalogue: useCatalogue,
  onAnswer: useAnswer,
  onProblem: showProblem,
});

function question() {
  const text = byId("text").value;
  const { models, served } = catalogue;
  return {
    served,
    text,
    model: chosenIn("model") ?? modelFor(catalogue, exampleOf(catalogue, text)),
    present: shown?.answer.model ?? null,
    preferred: modelFor(catalogue, exampleBeingEdited()),
    second: chosenIn("second"),
    // A model without a slider must not inherit a threshold from an earlier one of its name.
    thresholds: models.map((model) => (model.thresholds ? keptThreshold(model.name).get() : null)),
    twin_thresholds: models.map((model) => keptThreshold(twinName(model)).get()),
  };
}

const twinName = (model) => `${model.name}, best-blind`;
const exampleBeingEdited = () => exampleOf(catalogue, keptExample.get());

function useCatalogue(newCatalogue) {
  catalogue = newCatalogue;
  shown = null;
  fillMenus(catalogue);
  showExamples(catalogue.examples, useExample);
  keepRoomForVerdicts(catalogue.models);
  if (keptText.get() === null && byId("text").value === "") useExample(catalogue.examples[0]);
}

function useExample(example) {
  byId("text").value = example.text;
  keptText.set(example.text);
  startNewText(example);
  refresh();
}

function useTypedText() {
  const text = byId("text").value;
  if (!isEditOf(keptText.get() ?? "", text)) startNewText(null);
  keptText.set(text);
  refresh();
}

// An example's model and a chosen level last while a text is edited, and end with it.
function startNewText(example) {
  keptExample.set(example?.text ?? null);
  chosenLevel = null;
}

// An edit leaves a fair part of the text as it was, at its start or its end.
function isEditOf(before, after) {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before[start] === after[start]) start += 1;
  let end = 0;
  while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) end += 1;
  return start + end > Math.max(before.length, after.length) / 4;
}

function useAnswer(answer, asked) {
  if (answer.model !== shown?.answer.model) chosenLevel = null;
  shown = { answer, asked };
  const model = catalogue.models[answer.model];
  const isEmpty = asked.text.trim() === "";
  const example = exampleOf(catalogue, asked.text);
  const thresholds = thresholdsIn(asked, answer);

  showProblem("");
  byId("main").classList.toggle("empty", isEmpty);
  showVerdict(model, answer, isEmpty);
  showSecondVerdict(answer, asked, isEmpty);
  showChoice(catalogue.models[chosenIn("model")], catalogue.models[modelFor(catalogue, example)]);
  showOrigins(model, answer);
  showPair(model, answer, thresholds, isEmpty);
  showTree(model, answer);
  showEvidenceAndNote();
  showSliders();
  bringVerdictIntoView();
}

// Returns the thresholds by which the first and the second model answered a question.
function thresholdsIn(asked, answer) {
  const first = asked.thresholds[answer.model];
  if (asked.second === BLIND) return { first, second: asked.twin_thresholds[answer.model] };
  return { first, second: asked.thresholds[asked.second] ?? null };
}

// The two are drawn together, so that the note never speaks of a level that is not shown.
function showEvidenceAndNote() {
  const { answer, asked } = shown;
  const model = catalogue.models[answer.model];
  const example = exampleOf(catalogue, asked.text);
  const hasChosenLevel = answer.evidence.some(({ level }) => level === chosenLevel);
  const usualLevel = levelOfTip(example ?? exampleBeingEdited(), model, answer) ?? 0;
  const level = hasChosenLevel ? chosenLevel : usualLevel;
  showEvidence(model, answer, level, turnToLevel);
  setText("example-note", noteOn(example, model, answer, level));
}

function turnToLevel(level) {
  chosenLevel = level;
  if (shown) showEvidenceAndNote();
}

// The sliders show the thresholds as they are now, which an answer may not have caught up with.
function showSliders() {
  const { answer, asked } = shown;
  const probability = asked.text.trim() === "" ? null : answer.flag_probability;
  showThreshold(catalogue.models[answer.model], firstThreshold().get(), probability);
  const secondModel = answer.second?.about;
  showSecondThreshold(secondModel, secondModel ? secondThreshold().get() : null);
}

function firstThreshold() {
  return keptThreshold(catalogue.models[shown.answer.model].name);
}

function secondThreshold() {
  const { answer, asked } = shown;
  if (asked.second === BLIND) return keptThreshold(twinName(catalogue.models[answer.model]));
  return keptThreshold(catalogue.models[asked.second].name);
}

// Makes a slider and its reset button set the threshold that `findThreshold` returns.
function watchSlider(sliderId, resetId, findThreshold) {
  function move(value) {
    if (!shown) return;
    findThreshold().set(value);
    showSliders();
    refresh();
  }
  byId(sliderId).addEventListener("input", (event) => move(event.target.valueAsNumber));
  byId(resetId).addEventListener("click", () => move(null));
}

byId("text").value ||= keptText.get() ?? "";
// The verdict may have grown while the focus was elsewhere, as on a change of model.
byId("text").addEventListener("click", bringVerdictIntoView);
byId("text").addEventListener("input", (event) => {
  if (!event.isComposing) useTypedText();
});
byId("text").addEventListener("compositionstart", () => {
  isComposing = true;
});
byId("text").addEventListener("compositionend", () => {
  isComposing = false;
  useTypedText();
});
watchMenus(refresh);
watchSlider("slider", "reset", firstThreshold);
watchSlider("second-slider", "second-reset", secondThreshold);
refresh();
