// Asks whenever a control changes, and hands the answer to the panels.

import { connect } from "./connection.js";
import { byId, setText } from "./dom.js";
import { showEvidence } from "./evidence.js";
import { exampleOf, levelOfTip, modelFor, noteOn, reaches, showExamples } from "./examples.js";
import { keptPresent, keptText, keptThreshold } from "./memory.js";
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
// The level of evidence that the reader or an example turned to, or null for the first.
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
    model: chosenIn("model"),
    present: presentModel(),
    second: chosenIn("second"),
    // A model without a slider must not inherit a threshold from an earlier one of its name.
    thresholds: models.map((model) => (model.thresholds ? keptThreshold(model.name).get() : null)),
    twin_thresholds: models.map((model) => keptThreshold(twinName(model)).get()),
  };
}

const twinName = (model) => `${model.name}, best-blind`;

// The present model stays until the server finds that a text is clearly in another's language.
function presentModel() {
  const position = catalogue.models.findIndex((model) => model.name === keptPresent.get());
  return position < 0 ? null : position;
}

function useCatalogue(newCatalogue) {
  catalogue = newCatalogue;
  shown = null;
  fillMenus(catalogue);
  showExamples(catalogue.examples, useExample);
  keepRoomForVerdicts(catalogue);
  if (keptText.get() === null && byId("text").value === "") useExample(catalogue.examples[0]);
}

function useExample(example) {
  byId("text").value = example.text;
  keptPresent.set(catalogue.models[modelFor(catalogue, example)]?.name ?? null);
  chosenLevel = null;
  useText();
}

function useText() {
  keptText.set(byId("text").value);
  refresh();
}

function useAnswer(answer, asked) {
  const model = catalogue.models[answer.model];
  // An example that was clicked while this answer was on its way has set a model of its own.
  if (asked.model === null && asked.present === presentModel()) keptPresent.set(model.name);
  // The level of an example's tip stays while the example is edited.
  if (shown && exampleOf(catalogue, asked.text) === undefined) chosenLevel ??= shownLevel();
  const hasLeftLevel = asked.text !== shown?.asked.text && !reaches(answer, chosenLevel);
  if (hasLeftLevel || answer.model !== shown?.answer.model) chosenLevel = null;
  shown = { answer, asked };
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

// Returns the level of evidence to show: the chosen one, or else that of an example's tip.
function shownLevel() {
  const { answer, asked } = shown;
  if (answer.evidence.some(({ level }) => level === chosenLevel)) return chosenLevel;
  return levelOfTip(exampleOf(catalogue, asked.text), catalogue.models[answer.model], answer) ?? 0;
}

// The two are drawn together, so that the note never speaks of a level that is not shown.
function showEvidenceAndNote() {
  const { answer, asked } = shown;
  const model = catalogue.models[answer.model];
  showEvidence(model, answer, shownLevel(), turnToLevel);
  setText("example-note", noteOn(exampleOf(catalogue, asked.text), model, answer, shownLevel()));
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
  if (!event.isComposing) useText();
});
byId("text").addEventListener("compositionstart", () => {
  isComposing = true;
});
byId("text").addEventListener("compositionend", () => {
  isComposing = false;
  useText();
});
watchMenus(refresh);
watchSlider("slider", "reset", firstThreshold);
watchSlider("second-slider", "second-reset", secondThreshold);
refresh();
