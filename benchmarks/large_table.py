"""A large table of long rows, made from the posts of OLID and EDOS."""

import random
import string
from collections import Counter

import pandas as pd

from baselines import load_dataset

COMMON_WORDS = 2000
UNSEEN_ROWS = 20_000
_POSTS_PER_ROW = 3
_SHARE_OF_WORDS_LOST = 0.1


def large_table(n_rows: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return training rows of about 340 characters, and unseen rows that share no post with them.

    A row joins three posts, and is offensive if any of them is. Fewer rows are the start of more.
    """
    olid, edos = load_dataset("olid"), load_dataset("edos")
    posts = pd.concat(
        [olid.assign(flagged=olid["a"] == "OFF"), edos.assign(flagged=edos["a"] == "sexist")]
    )
    posts = posts.drop_duplicates("text").sample(frac=1, random_state=0)
    common = common_words(posts["text"])
    cut = len(posts) * 4 // 5
    training = _joined_posts(posts[:cut], n_rows, common, seed=0)
    return training, _joined_posts(posts[cut:], UNSEEN_ROWS, common, seed=1)


def common_words(texts: pd.Series) -> set[str]:
    """Return the words that keep their spelling."""
    frequency = Counter(" ".join(texts).split())
    return {word for word, _ in frequency.most_common(COMMON_WORDS)}


def respell(
    words: list[str], common: set[str], cipher: dict[int, int], chance: random.Random
) -> str:
    """Lose a tenth of the words, and write those that are not common in the cipher."""
    kept = [word for word in words if chance.random() > _SHARE_OF_WORDS_LOST] or words
    return " ".join(word if word in common else word.translate(cipher) for word in kept)


def random_cipher(chance: random.Random) -> dict[int, int]:
    """Return a table for `str.translate` that shuffles the alphabet."""
    letters = string.ascii_lowercase
    return str.maketrans(letters, "".join(chance.sample(letters, len(letters))))


def _joined_posts(posts: pd.DataFrame, n_rows: int, common: set[str], seed: int) -> pd.DataFrame:
    """Draw rows. The spelling changes whenever the posts are used up, so the vocabulary grows."""
    chance = random.Random(seed)
    labelled = list(zip(posts["text"].str.split(), posts["flagged"], strict=True))
    rows_per_spelling = len(posts) // _POSTS_PER_ROW
    cipher: dict[int, int] = {}
    rows = []
    for row in range(n_rows):
        if row > 0 and row % rows_per_spelling == 0:
            cipher = random_cipher(chance)
        drawn = chance.sample(labelled, _POSTS_PER_ROW)
        text = " ".join(respell(words, common, cipher, chance) for words, _ in drawn)
        rows.append((text, "offensive" if any(flagged for _, flagged in drawn) else "none"))
    return pd.DataFrame(rows, columns=["text", "label"])
