"""HateCheck and its Mandarin version. They are for auditing only: nothing trains on them."""

import pandas as pd

from ..._base.errors import InputError
from ..._text.languages import get_language
from .declaration import read_strings
from .fetch import Store, on_github

_SUITES = {
    "HateCheck": on_github(
        "hatecheck/test_suite_cases.csv",
        "1ecdd9d3289e25a31005b51da88f8467607caf1d66ddcc8227a104e0eb7f84b3",
        "paul-rottger/hatecheck-data/d84302298ceeb34f4b0dde2d8a1f4932c2caa612",
    ),
    "Mandarin HateCheck": on_github(
        "hatecheck/hatecheck_cases_final_mandarin.csv",
        "d094336d73fb3b2817a04cac226687fcf91cb914deccd4d4096a85cf4a147414",
        "rewire-online/multilingual-hatecheck/a03f2caf2023a402d85064bda243e46d280408f0"
        "/MHC%20Final%20Cases",
    ),
}
_COLUMNS = {"functionality": "test", "test_case": "text", "target_ident": "group"}


def load_suite(language: str, store: Store) -> tuple[str, pd.DataFrame]:
    """Return the suite's title and its cases: test, text, group and is_hateful."""
    title = get_language(language).audit_suite
    if title is None:
        raise InputError(
            f"the audit has tests for English and Chinese, and this model's language is "
            f"{language!r}; if it is one of those, train it again with --language en or zh"
        )
    table = read_strings(store.get(_SUITES[title]))
    cases = table[list(_COLUMNS)].rename(columns=_COLUMNS)
    cases["is_hateful"] = table["label_gold"] == "hateful"
    if store.sample:
        title = f"A stand-in for {title}"
    return title, cases
