// The highlighted text, its lexicon hits and its tokens.

import { byId, directionOf, element, percent, setText, signed } from "./dom.js";

// Weights below this are not highlighted, and below FULL_SHADE never get the darkest shade.
const FAINT = 0.02;
const FULL_SHADE = 0.5;

let wantedLevel = 0;

export function showEvidence(model, answer) {
  const shown = answer.evidence.find(({ level }) => level === wantedLevel) ?? answer.evidence[0];
  showLevels(model, answer, shown);
  showWeights(model, answer, shown);
  showTokens(model, answer.tokens);
  for (const id of ["highlights", "lexicon", "tokens"]) {
    Object.assign(byId(id), { lang: model.language, dir: directionOf(answer.tokens.join("")) });
  }
}

const labelOf = (model, { level, label }) => model.tasks[level].labels[label].name;
const forkOf = (answer, { level }) => answer.forks.find((fork) => fork.level === level);

function showLevels(model, answer, shown) {
  const hadFocus = byId("levels").contains(document.activeElement);
  byId("levels").replaceChildren(...answer.evidence.map((evidence) => {
    const radio = Object.assign(element("input"), {
      type: "radio",
      name: "level",
      checked: evidence === shown,
      onchange() {
        wantedLevel = evidence.level;
        showWeights(model, answer, evidence);
      },
    });
    const task = model.tasks[evidence.level].name;
    const mark = forkOf(answer, evidence).reached ? "" : element("small", "", " (not reached)");
    return element("label", "", radio, `${task}: ${labelOf(model, evidence)}`, mark);
  }));
  if (hadFocus) byId("levels").querySelector(":checked").focus();
}

export function highlighted({ words }) {
  const strongest = Math.max(FULL_SHADE, ...words.map((word) => Math.abs(word.total)));
  return words.flatMap((word) => [word.before, weighed("span", word, word.total, strongest)]);
}

function showWeights(model, answer, evidence) {
  const { words, lexicon, intercept, score } = evidence;
  byId("highlights").replaceChildren(...highlighted(evidence));
  const strongest = Math.max(FULL_SHADE, ...lexicon.map((hit) => Math.abs(hit.weight)));
  byId("lexicon").replaceChildren(...lexicon.map((hit) => weighed("li", hit, hit.weight, strongest)));
  const none = model.has_lexicon ? "None in this text." : "This model uses no lexicon.";
  setText("lexicon-hint", lexicon.length ? "These are part of their words’ figures above." : none);

  const label = labelOf(model, evidence);
  byId("legend").replaceChildren(
    element("span", "swatch for", `+ for ${label}`),
    element("span", "swatch against", "− against"),
    element("span", "swatch", model.has_lexicon ? "◆ in the lexicon" : ""),
  );
  const total = signed(words.reduce((sum, word) => sum + word.total, 0));
  setText(
    "sum",
    `Score of ${label} is ${signed(score)}: ${total} from the words, and ${signed(intercept)} ` +
      "from the intercept, which is the score that every text starts with.",
  );
  byId("step").replaceChildren(...(model.probabilistic ? step(model, forkOf(answer, evidence), evidence) : []));
}

// From the scores of a level's labels to one label's probability.
function step(model, { level, labels, scores, values }, { label }) {
  const own = labels.indexOf(label);
  if (own < 0 || labels.length < 2) return [];
  const names = labels.map((code) => model.tasks[level].labels[code].name);
  const rivals = names.map((name, at) => `${name} ${signed(scores[at])}`).filter((_, at) => at !== own);
  const power = (score) => ["e", element("sup", "", signed(score))];
  const all = scores.flatMap((score, at) => [at ? " + " : "", ...power(score)]);
  return [
    `With ${rivals.join(", ")}, its probability is `,
    ...power(scores[own]), " ÷ (", ...all, `) = ${percent(values[own])}.`,
  ];
}

function weighed(tag, { text, in_lexicon: inLexicon, is_ignored: isIgnored }, weight, strongest) {
  const side = Math.abs(weight) < FAINT ? "faint" : weight > 0 ? "for" : "against";
  const made = element(
    tag,
    `word ${isIgnored ? "ignored" : side}`,
    element("span", "text", text),
    element("small", "", isIgnored ? "ignored" : (inLexicon ? "◆" : "") + signed(weight)),
  );
  made.style.setProperty("--strength", Math.abs(weight) / strongest);
  return made;
}

function showTokens(model, tokens) {
  byId("tokens").replaceChildren(...tokens.map((token) => element("li", "", token)));
  const how = model.language === "zh" ? "segmented by jieba" : "split into words";
  const use = model.reads_words ? "" : " This model does not use these tokens.";
  setText("tokens-hint", `Normalised, then ${how}.${use}`);
}
