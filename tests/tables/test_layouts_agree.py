"""However a corpus is laid out, the same options read it as the same rows."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from baselines import load_dataset

PARTS = ("train", "dev", "test")
COLUMNS = ["rating", "mock", "tags"]
OPTIONS = {
    "labels": COLUMNS,
    "cut": "rating:3",
    "map": "rating:0=ok,rating:1=rude",
    "multi": "tags",
}
TAGS = ["", "aimed", "loud", "aimed,loud"]
ROW = st.tuples(
    st.sampled_from(PARTS), st.sampled_from("12345"), st.sampled_from("01"), st.sampled_from(TAGS)
)
# These give every part every label, so that no draw is refused.
FIXED_ROWS = [
    (part, *cells)
    for part in PARTS
    for cells in (("5", "1", "aimed,loud"), ("4", "0", "aimed"), ("1", "0", ""))
]


def expected_rows(rows):
    """Work out by hand what the options, with both children under "rude", make of some rows."""
    expected = []
    for text, rating, mock, tags in rows[["text", *COLUMNS]].to_numpy():
        if int(rating) >= 3:
            listed = ["yes" if tag in tags else "no" for tag in ("aimed", "loud")]
            expected.append([text, "rude", int(mock), *listed])
        else:
            expected.append([text, "ok", None, None, None])
    return expected


def layouts(whole, folder):
    """Yield a source and its options for each way of saving the corpus."""

    def save(name, lines):
        (folder / name).write_text("".join(f"{line}\n" for line in lines))
        return folder / name

    frames = {part: whole[whole["split"] == part] for part in PARTS}
    yield whole, {"split_column": "split"}
    yield frames["train"], {"dev": frames["dev"], "test": frames["test"]}

    label_files = [save(f"{name}.txt", whole[name]) for name in COLUMNS]
    yield whole[["text", "split"]], {"split_column": "split", "train_labels": label_files}

    options = {"lines": True}
    for part, rows in frames.items():
        options[part] = save(f"{part}.txt", rows["text"])
        options[f"{part}_labels"] = [save(f"{part}-{name}.txt", rows[name]) for name in COLUMNS]
    yield options.pop("train"), options


@settings(max_examples=8)
@given(st.lists(ROW, max_size=12).flatmap(lambda rows: st.permutations(rows + FIXED_ROWS)))
def test_every_layout_gives_the_rows_that_the_options_mean(rows):
    whole = pd.DataFrame(rows, columns=["split", *COLUMNS])
    whole["text"] = [f"post {number}" for number in range(len(whole))]
    under = ["mock=rating:rude", "tags=rating:rude"]
    with TemporaryDirectory() as folder:
        for source, options in layouts(whole, Path(folder)):
            for part in PARTS:
                read = load_dataset(source, part, under=under, **OPTIONS, **options)
                expected = expected_rows(whole[whole["split"] == part])
                assert read.drop(columns="id").to_numpy().tolist() == expected
