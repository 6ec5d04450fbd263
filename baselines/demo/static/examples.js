// The examples: their buttons, the model and the level that each is meant for, and the note on it.

import { byId, element, keepRoom } from "./dom.js";

const MISS = "lets it pass: a miss, unless it looks for something else";

export function showExamples(examples, onClick) {
  const buttons = examples.map((example) => {
    const button = element("button", "", example.title);
    button.type = "button";
    button.lang = example.language;
    button.addEventListener("click", () => onClick(example));
    return button;
  });
  byId("examples").replaceChildren(...buttons);
  const longestNote = ({ reading, tip }) => element("p", "", `${reading} ${tip} This model ${MISS}.`);
  keepRoom("example-note", examples.map(longestNote));
}

// Returns the example that has this text, if any.
export function exampleOf({ examples }, text) {
  return examples.find((example) => example.text === text);
}

// Returns the position of the model for an example: the first of the dataset that it was written
// for, else the first in its language. With no such model, or no example, it is null.
export function modelFor({ models }, example) {
  if (!example) return null;
  const suited =
    models.find((model) => model.dataset === example.written_for) ??
    models.find((model) => model.language === example.language);
  return suited ? models.indexOf(suited) : null;
}

// Returns the level that an example's tip is about, or null if the tip does not apply: another
// dataset's lower levels ask other questions, and the text may not reach the level.
export function levelOfTip(example, model, answer) {
  if (!example) return null;
  if (example.level === 0) return 0;
  const applies = reaches(answer, example.level) && model.dataset === example.written_for;
  return applies ? example.level : null;
}

export const reaches = ({ forks }, level) => forks.some((fork) => fork.level === level && fork.reached);

// Says how a person reads an example and how the model did. The tip goes only with its level.
export function noteOn(example, model, answer, shownLevel) {
  if (!example) return "";
  const sentences = [example.reading];
  if (levelOfTip(example, model, answer) === shownLevel) sentences.push(example.tip);
  if (answer.is_flagged !== null) {
    sentences.push(`This model ${outcome(example, answer.is_flagged)}.`);
  }
  return sentences.join(" ");
}

function outcome(example, isFlagged) {
  if (example.is_harmless) return isFlagged ? "flags it: a false alarm" : "rightly lets it pass";
  return isFlagged ? "flags it" : MISS;
}
