// The highlighted text, its lexicon hits and its tokens.

import { byId, directionOf, element, percent, setText, signed } from "./dom.js";
import { labelAbove } from "./tree.js";

// A weight below FAINT is not highlighted, and one below FULL_SHADE never gets the darkest shade.
const FAINT = 0.02;
const FULL_SHADE = 0.5;

// Shows the evidence at one level. `onLevel` is called with the level that the reader turns to.
export function showEvidence(model, answer, level, onLevel) {
  const shown = answer.evidence.find((evidence) => evidence.level === level);
  showLevelChooser(model, answer, shown, onLevel);
  showLevel(model, answer, shown);
  showPlaceholders(answer.placeholders);
  showTokens(model, answer.tokens);
  for (const id of ["highlights", "lexicon", "tokens"]) {
    byId(id).lang = model.language;
    byId(id).dir = directionOf(answer.tokens.join(""));
  }
}

// Returns the text as elements, with each word shaded by what it adds to the score.
export function highlighted({ words }) {
  const strongest = Math.max(FULL_SHADE, ...words.map((word) => Math.abs(word.total)));
  return words.flatMap((word) => [word.before, drawWord("span", word, word.total, strongest)]);
}

export const labelOf = (model, { level, label }) => model.tasks[level].labels[label].name;
const forkOf = (answer, { level }) => answer.forks.find((fork) => fork.level === level);

function showLevelChooser(model, answer, shown, onLevel) {
  const hadFocus = byId("levels").contains(document.activeElement);
  const choices = answer.evidence.map((evidence) => {
    const radio = element("input");
    radio.type = "radio";
    radio.name = "level";
    radio.checked = evidence === shown;
    radio.addEventListener("change", () => onLevel(evidence.level));
    return drawChoice(model, answer, evidence, radio);
  });
  byId("levels").replaceChildren(...choices);
  if (hadFocus) byId("levels").querySelector(":checked").focus();
}

function drawChoice(model, answer, evidence, radio) {
  const task = model.tasks[evidence.level].name;
  const choice = element("label", "", radio, `${task}: ${labelOf(model, evidence)}`);
  if (!forkOf(answer, evidence).reached) choice.append(element("small", "", " (not reached)"));
  return choice;
}

// Shows the evidence for one level's label, and how it adds up to a score and a probability.
function showLevel(model, answer, evidence) {
  const label = labelOf(model, evidence);
  const fork = forkOf(answer, evidence);
  setText("not-reached", fork.reached ? "" : notReached(model, fork));
  byId("highlights").replaceChildren(...highlighted(evidence));
  byId("legend").replaceChildren(
    element("span", "swatch for", `+ for ${label}`),
    element("span", "swatch against", "− against"),
    element("span", "swatch", model.has_lexicon ? "◆ in the lexicon" : ""),
  );
  setText("sum", sumSentence(label, evidence));
  const step = fork.reached ? probabilityStep(model, fork, evidence.label) : [];
  byId("step").replaceChildren(...step);
  showLexicon(model, evidence.lexicon);
}

function notReached(model, fork) {
  return (
    `The text does not reach level ${model.tasks[fork.level].name}, so these figures have no part ` +
    `in the verdict. They would count only if its path led through “${labelAbove(model, fork)}”.`
  );
}

function sumSentence(label, { words, intercept, score }) {
  const fromWords = words.reduce((sum, word) => sum + word.total, 0);
  return (
    `Score of ${label} is ${signed(score)}: ${signed(fromWords)} from the words, and ` +
    `${signed(intercept)} from the intercept, which is the score that every text starts with.`
  );
}

// Returns the formula that leads from the scores of a level's labels to one label's probability.
function probabilityStep(model, { level, labels, scores, values }, labelCode) {
  const place = labels.indexOf(labelCode);
  if (!model.probabilistic || place < 0 || labels.length < 2) return [];

  const names = labels.map((code) => model.tasks[level].labels[code].name);
  const rivals = names.map((name, index) => `“${name}” at ${signed(scores[index])}`);
  rivals.splice(place, 1);

  const power = (score) => ["e", element("sup", "", signed(score))];
  const [firstScore, ...otherScores] = scores;
  const sum = [...power(firstScore), ...otherScores.flatMap((score) => [" + ", ...power(score)])];
  return [
    `With ${rivals.join(", ")}, its probability is `,
    ...power(scores[place]), " ÷ (", ...sum, `) = ${percent(values[place])}.`,
  ];
}

function showLexicon(model, hits) {
  const strongest = Math.max(FULL_SHADE, ...hits.map((hit) => Math.abs(hit.weight)));
  byId("lexicon").replaceChildren(...hits.map((hit) => drawWord("li", hit, hit.weight, strongest)));
  setText("lexicon-hint", lexiconHint(model, hits));
}

function lexiconHint(model, hits) {
  if (hits.length > 0) return "These are part of their words’ figures above.";
  return model.has_lexicon ? "None in this text." : "This model uses no lexicon.";
}

// Returns a word or lexicon term with its weight, shaded in proportion to the strongest one.
function drawWord(tag, word, weight, strongest) {
  const text = element("span", "text", word.text);
  const caption = element("small", "", captionOf(word, weight));
  const drawn = element(tag, `word ${styleOf(word, weight)}`, text, caption);
  drawn.style.setProperty("--strength", Math.abs(weight) / strongest);
  return drawn;
}

function captionOf(word, weight) {
  if (word.is_ignored) return "ignored";
  return word.in_lexicon ? `◆${signed(weight)}` : signed(weight);
}

function styleOf(word, weight) {
  if (word.is_ignored) return "ignored";
  if (Math.abs(weight) < FAINT) return "faint";
  return weight > 0 ? "for" : "against";
}

function showPlaceholders(placeholders) {
  const sentences = placeholders.map(({ typed, read_as: readAs }) => [
    "“", element("bdi", "", typed), `” was read as the placeholder ${readAs}. `,
  ]);
  byId("placeholders").replaceChildren(...sentences.flat());
}

function showTokens(model, tokens) {
  byId("tokens").replaceChildren(...tokens.map((token) => element("li", "", token)));
  const method = model.language === "zh" ? "segmented by jieba" : "split into words";
  const caveat = model.reads_words ? "" : " This model does not use these tokens.";
  setText("tokens-hint", `Normalised, then ${method}.${caveat}`);
}
