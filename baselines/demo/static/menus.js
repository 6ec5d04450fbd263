// The menus of the first and the second model, and the note on a model that the user chose.

import { byId, setText } from "./dom.js";
import { keptModel, keptSecond } from "./memory.js";

export const BLIND = "blind";

// Lists the models, and chooses again what was chosen before, if it is still served.
export function fillMenus({ models, has_twins: hasTwins }) {
  const automatic = drawOption("By language", "", "");
  byId("model").replaceChildren(automatic, ...models.map(drawModel));
  choose("model", keptModel.get());

  const second = byId("second");
  second.replaceChildren(drawOption("None", "", ""));
  if (hasTwins) second.append(drawOption("best-blind, on the same data", BLIND, "best-blind"));
  if (models.length > 1) second.append(...models.map(drawModel));
  choose("second", keptSecond.get());
  byId("second-chooser").hidden = second.length === 1;
}

// Remembers each choice that the user makes from now on, and then calls `onChoice`.
export function watchMenus(onChoice) {
  byId("model").addEventListener("change", () => {
    keptModel.set(nameChosenIn("model"));
    onChoice();
  });
  byId("second").addEventListener("change", () => {
    keptSecond.set(nameChosenIn("second"));
    onChoice();
  });
  byId("undo-choice").addEventListener("click", () => {
    byId("model").value = "";
    keptModel.set(null);
    // The button is about to go, and would take the keyboard's place with it.
    byId("model").focus();
    onChoice();
  });
}

// Returns a menu's choice as the server takes it: null, BLIND or a model's position.
export function chosenIn(menuId) {
  const { value } = byId(menuId);
  if (value === "") return null;
  return value === BLIND ? value : Number(value);
}

// Says which model the user chose, and which one an example on show would have gone to.
export function showChoice(chosen, examplesModel) {
  byId("choice").hidden = !chosen;
  if (!chosen) return;
  let note = `You chose ${chosen.short_name} for every text.`;
  if (examplesModel && examplesModel !== chosen) {
    note += ` This example is meant for ${examplesModel.short_name}.`;
  }
  setText("choice-note", note);
}

function drawModel(model, position) {
  // "und" is the code of a language that has no name here.
  const language = model.language === "und" ? "" : ` (${model.language})`;
  return drawOption(model.short_name + language, position, model.name);
}

// An option's title is the full name, by which it is remembered.
function drawOption(text, value, name) {
  const option = new Option(text, value);
  option.title = name;
  return option;
}

const nameChosenIn = (menuId) => byId(menuId).selectedOptions[0].title || null;

function choose(menuId, name) {
  const option = [...byId(menuId).options].find((candidate) => candidate.title === name);
  if (option) option.selected = true;
}
