"""Disguise the words of OLID's test tweets: what is left of the macro-F1 of `best` on level a?

python -m benchmarks.evasion

Only the test tweets are disguised. Each word of four letters or more is, whether rude or not.
"""

import re
from collections.abc import Callable

from sklearn.metrics import f1_score

from baselines import load_dataset, load_lexicon, make_model

from .measuring import run_parts, show

# The placeholder @USER is the dataset's, so no writer could have disguised it.
_WORD = re.compile(r"(?<![@\w])[A-Za-z]{4,}")
_CYRILLIC_LOOK_ALIKES = str.maketrans("aceopx", "\u0430\u0441\u0435\u043e\u0440\u0445")
_LEETSPEAK = str.maketrans("aeios", "43105")

DISGUISES: dict[str, Callable[[str], str]] = {
    "none": lambda word: word,
    "zero-width spaces between letters": "\u200b".join,
    "soft hyphens between letters": "\u00ad".join,
    "Cyrillic look-alikes of a, c, e, o, p and x": lambda word: word.translate(
        _CYRILLIC_LOOK_ALIKES
    ),
    "leetspeak: 4, 3, 1, 0 and 5 for a, e, i, o and s": lambda word: word.translate(_LEETSPEAK),
    "dots between letters": ".".join,
}


def _disguised(text: str, disguise: Callable[[str], str]) -> str:
    return _WORD.sub(lambda word: disguise(word[0]), text)


def disguises() -> None:
    """Train once, and print the score and the share of offensive tweets found in each disguise."""
    train, test = load_dataset("olid", "train"), load_dataset("olid", "test")
    # With all three levels it is the model of the results table.
    model = make_model("best", "en", lexicon=load_lexicon("en"))
    model.fit(train["text"], train[["a", "b", "c"]])
    is_offensive = (test["a"] == "OFF").to_numpy()
    rows = []
    for name, disguise in DISGUISES.items():
        predicted = model.predict([_disguised(text, disguise) for text in test["text"]], "a")
        macro_f1 = f1_score(test["a"], predicted, average="macro")
        found = (predicted[is_offensive] == "OFF").mean()
        rows.append([name, f"{macro_f1:.3f}", f"{found:.0%}"])
    show("OLID a, official test set", ["disguise", "macro-F1", "offensive tweets found"], rows)


if __name__ == "__main__":
    run_parts(disguises)
