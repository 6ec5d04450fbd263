// The path through the label tree.

import { byId, element, percent, setText, signed } from "./dom.js";

export function showTree(model, answer, isEmpty) {
  const { forks } = answer;
  const roots = forks.filter((fork) => fork.under === null);
  byId("tree").replaceChildren(...roots.map((fork) => drawFork(model, forks, fork)));
  setText("verdict", isEmpty ? "" : roots.map((fork) => pathFrom(model, forks, fork)).join("; "));
  byId("verdict").className = answer.is_flagged ? "badge" : "badge harmless";
  setText("spelled", isEmpty ? "" : spelledOut(model, answer));
  setText("tree-hint", hints(model, forks).join(" "));
}

export function spelledOut(model, { forks, is_flagged: isFlagged }) {
  const words = forks.filter((fork) => fork.reached).map(({ level, chosen }) => {
    const label = model.tasks[level].labels[chosen];
    return label.meaning || label.name;
  });
  return `${isFlagged ? "Flagged" : "Not flagged"}: ${words.join(", ")}`;
}

const forksUnder = (model, forks, level, code) =>
  forks.filter((fork) => model.tasks[fork.level].parent === level && fork.under === code);

function pathFrom(model, forks, fork) {
  const label = model.tasks[fork.level].labels[fork.chosen].name;
  const below = forksUnder(model, forks, fork.level, fork.chosen)
    .filter((child) => child.reached)
    .map((child) => pathFrom(model, forks, child));
  return below.length ? `${label} → ${below.join(" + ")}` : label;
}

function drawFork(model, forks, fork) {
  const task = model.tasks[fork.level];
  const notes = [task.meaning];
  if (!fork.reached) notes.push("not reached");
  else if (fork.under !== null && model.probabilistic) {
    notes.push(`${percent(fork.overall)} overall`);
  }
  const title = element("p", "task", element("b", "", task.name), ...notes.filter(Boolean).map(
    (note) => ` · ${note}`,
  ));
  const items = fork.labels.map((code, place) => element(
    "li",
    "",
    drawLabel(model, task.labels[code], fork.values[place], fork.reached && code === fork.chosen),
    ...forksUnder(model, forks, fork.level, code).map((child) => drawFork(model, forks, child)),
  ));
  const className = fork.reached ? "fork reached" : "fork";
  return element("div", className, title, element("ul", "", ...items));
}

function drawLabel(model, label, value, isChosen) {
  const bar = element("span", "bar");
  bar.style.setProperty("--share", value);
  return element(
    "div",
    isChosen ? "label chosen" : "label",
    element("span", "tick", isChosen ? "✓" : ""),
    element("span", "name", element("b", "", label.name), " ", label.meaning),
    model.probabilistic ? bar : "",
    element("span", "value", model.probabilistic ? percent(value) : signed(value)),
  );
}

function hints(model, forks) {
  const said = [];
  if (!model.probabilistic) said.push("This model gives scores, not probabilities.");
  else if (forks.some((fork) => fork.under !== null)) {
    said.push("Each probability assumes the label above it.");
  }
  return [...said, ...forks.filter((fork) => fork.reached).flatMap((fork) => upset(model, fork))];
}

// Says why a label wins although another is likelier.
function upset(model, { level, labels, values, chosen, scores, offsets }) {
  const [winner, likeliest] = [labels.indexOf(chosen), values.indexOf(Math.max(...values))];
  if (values[winner] >= values[likeliest]) return [];
  const name = (place) => model.tasks[level].labels[labels[place]].name;
  const total = (place) => scores[place] + offsets[place];
  const behind = `“${name(winner)}” is less likely than “${name(likeliest)}”, but wins by`;
  if (level === 0 && (labels.length === 2 || total(winner) < total(likeliest))) {
    return [`${behind} the threshold.`];
  }
  const sum = (place) => `${signed(scores[place])} ${signed(offsets[place])} = ${signed(total(place))}`;
  return [
    `${behind} its offset: a fixed amount added to a label’s score, which gives rare labels a ` +
      `chance and so raises macro-F1. Score and offset make ${sum(winner)}, against ${sum(likeliest)}.`,
  ];
}
