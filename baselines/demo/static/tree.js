// The path through the label tree. A fork is one level's labels under one label of its parent.

import { byId, element, percent, setText, signed } from "./dom.js";

export function showTree(model, { forks }) {
  byId("tree").replaceChildren(...rootsOf(forks).map((fork) => drawFork(model, forks, fork)));
  setText("tree-hint", hints(model, forks).join(" "));
}

// Returns the labels that the text was given, such as "OFF → TIN → GRP".
export function pathOf(model, { forks }) {
  return rootsOf(forks).map((fork) => pathFrom(model, forks, fork)).join("; ");
}

// Names the label of the level above that leads to a fork.
export function labelAbove(model, fork) {
  const parent = model.tasks[fork.level].parent;
  return model.tasks[parent].labels[fork.under].name;
}

const rootsOf = (forks) => forks.filter((fork) => fork.under === null);

// Returns the forks that hang under one label of one level.
function forksUnder(model, forks, level, code) {
  return forks.filter((fork) => model.tasks[fork.level].parent === level && fork.under === code);
}

// Returns the labels chosen from a fork downwards.
function pathFrom(model, forks, fork) {
  const label = model.tasks[fork.level].labels[fork.chosen].name;
  const below = forksUnder(model, forks, fork.level, fork.chosen)
    .filter((child) => child.reached)
    .map((child) => pathFrom(model, forks, child));
  return below.length > 0 ? `${label} → ${below.join(" + ")}` : label;
}

function drawFork(model, forks, fork) {
  const branches = fork.labels.map((code, place) => {
    const children = forksUnder(model, forks, fork.level, code);
    const drawnChildren = children.map((child) => drawFork(model, forks, child));
    return element("li", "", drawLabel(model, fork, place), ...drawnChildren);
  });
  const className = fork.reached ? "fork reached" : "fork";
  return element("div", className, drawTitle(model, fork), element("ul", "", ...branches));
}

function drawTitle(model, fork) {
  const task = model.tasks[fork.level];
  const title = element("p", "task", element("b", "", task.name));
  if (task.meaning) title.append(` · ${task.meaning}`);
  if (!fork.reached) {
    title.append(` · not reached: the path does not pass “${labelAbove(model, fork)}”`);
  } else if (fork.under !== null && model.probabilistic) {
    title.append(` · ${percent(fork.overall)} overall`);
  }
  return title;
}

// Returns the row of the label at one place in a fork: a tick if chosen, its name and its figure.
// A level that was not reached gets no figures, since they would seem to contradict the verdict.
function drawLabel(model, fork, place) {
  const code = fork.labels[place];
  const label = model.tasks[fork.level].labels[code];
  const isChosen = fork.reached && code === fork.chosen;
  const row = element(
    "div",
    isChosen ? "label chosen" : "label",
    element("span", "tick", isChosen ? "✓" : ""),
    element("span", "name", element("b", "", label.name), " ", label.meaning),
  );
  if (fork.reached) row.append(...drawFigure(model, fork.values[place]));
  return row;
}

// Returns a probability with its bar, or an SVM's score alone.
function drawFigure(model, value) {
  if (!model.probabilistic) return [element("span", "value", signed(value))];
  const bar = element("span", "bar");
  bar.style.setProperty("--share", value);
  return [bar, element("span", "value", percent(value))];
}

// Returns the sentences that say how to read the tree's figures.
function hints(model, forks) {
  const sentences = [];
  if (!model.probabilistic) {
    sentences.push("This model gives scores, not probabilities.");
  } else if (forks.some((fork) => fork.reached && fork.under !== null)) {
    sentences.push("Each probability assumes the label above it.");
  }
  for (const fork of forks) {
    const chosenValue = fork.values[fork.labels.indexOf(fork.chosen)];
    const isUpset = fork.reached && chosenValue < Math.max(...fork.values);
    if (isUpset) sentences.push(explainUpset(model, fork));
  }
  return sentences;
}

// Says why a label wins although another is likelier.
function explainUpset(model, { level, labels, values, chosen, scores, offsets }) {
  const winner = labels.indexOf(chosen);
  const likeliest = values.indexOf(Math.max(...values));
  const name = (place) => model.tasks[level].labels[labels[place]].name;
  const total = (place) => scores[place] + offsets[place];
  const sum = (place) =>
    `${signed(scores[place])} ${signed(offsets[place])} = ${signed(total(place))}`;

  const opening =
    `At level ${model.tasks[level].name}, ` +
    `“${name(winner)}” is less likely than “${name(likeliest)}”, but wins by`;
  // With two labels the first level's offset is a threshold. With more, only the slider can
  // make a label win that is behind even with its offset.
  const isByThreshold = level === 0 && (labels.length === 2 || total(winner) < total(likeliest));
  if (isByThreshold) return `${opening} the threshold.`;
  return (
    `${opening} its offset: a fixed amount added to a label’s score, which gives rare labels a ` +
    "chance and so raises macro-F1. " +
    `Score and offset make ${sum(winner)}, against ${sum(likeliest)}.`
  );
}
