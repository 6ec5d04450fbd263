// Building the page from text nodes only, so that no text or label is ever read as markup.

export const byId = (id) => document.getElementById(id);

// Returns a new element. A child is another element, or a string that becomes plain text.
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function setText(id, text) {
  // Screen readers announce a live region again even if its text is the same.
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

// Gives an element the height of the tallest of these stand-ins, whatever it holds itself, so that
// the controls below it never move.
export function keepRoom(id, standIns) {
  const content = byId(id);
  for (const standIn of standIns) standIn.classList.add("stand-in");
  content.parentElement.replaceChildren(content, ...standIns);
}

export const percent = (share) => `${Math.round(100 * share)}%`;

// Writes a number with its sign, unless it rounds to zero.
export function signed(number, digits = 2) {
  const size = Math.abs(number).toFixed(digits);
  if (Number(size) === 0) return size;
  return number < 0 ? `−${size}` : `+${size}`;
}

// Goes by most letters, not by the first: a post in Arabic may well start with a mention.
export function directionOf(text) {
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  const letters = count(/\p{L}/gu);
  const rightToLeft = count(/[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/gu);
  return rightToLeft > letters / 2 ? "rtl" : "ltr";
}
