// Building the page from text nodes only, so that no text or label is ever read as markup.

export const byId = (id) => document.getElementById(id);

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

export const percent = (share) => `${Math.round(100 * share)}%`;

export function signed(number, digits = 2) {
  const size = Math.abs(number).toFixed(digits);
  return Number(size) === 0 ? size : (number < 0 ? "−" : "+") + size;
}

// By most letters, not by the first: a post in Arabic may well start with a mention.
export function directionOf(text) {
  const count = (letters) => text.match(letters)?.length ?? 0;
  const rightToLeft = count(/[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/gu);
  return 2 * rightToLeft > count(/\p{L}/gu) ? "rtl" : "ltr";
}
