"""The layouts that no option reads, and where the manual shows a few lines of pandas for each."""

_PAGE = "docs/pandas.md"

VOTES_IN_ROWS = f"{_PAGE}#a-row-for-each-annotator"
VOTES_IN_A_LIST = f"{_PAGE}#a-list-of-votes"
ONE_HOT = f"{_PAGE}#one-hot-columns"
KEYED_BY_ID = f"{_PAGE}#json-keyed-by-id"
TOKENS = f"{_PAGE}#lists-of-tokens"
FOLDER = f"{_PAGE}#a-folder-of-text-files"
SEVERAL_TABLES = f"{_PAGE}#a-zip-of-several-tables"
