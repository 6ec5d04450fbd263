// What the browser keeps across a reload, and across a restart of the server.
// The text is private, so it lasts only as long as its tab. The choices last until they are undone.
// Models are remembered by name, since their positions may change from one start to the next.

const tab = () => sessionStorage;
const browser = () => localStorage;

// Returns a value that is kept in a storage. It starts as null, and `set(null)` forgets it.
function kept(storage, name) {
  const key = `offlang ${name}`;
  let value = null;
  try {
    value = JSON.parse(storage().getItem(key));
  } catch {
    // A browser may refuse storage. The value then lasts until the page is left.
  }
  return {
    get: () => value,
    set(newValue) {
      value = newValue;
      try {
        if (value === null) storage().removeItem(key);
        else storage().setItem(key, JSON.stringify(value));
      } catch {
        // As above.
      }
    },
  };
}

export const keptText = kept(tab, "text");
// The model that answers while the user has chosen none from the menu.
export const keptPresent = kept(tab, "present model");
export const keptModel = kept(browser, "model");
export const keptSecond = kept(browser, "second model");

const thresholds = new Map();

export function keptThreshold(modelName) {
  if (!thresholds.has(modelName)) {
    thresholds.set(modelName, kept(browser, `threshold of ${modelName}`));
  }
  return thresholds.get(modelName);
}
