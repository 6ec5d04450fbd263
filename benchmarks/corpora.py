"""Tables with many classes, made from the datasets' training rows."""

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from baselines import load_dataset

_WORDS_KEPT = 14


def many_classes(n_classes: int = 50) -> pd.DataFrame:
    """Return the starts of English posts, labelled by clustering the whole posts.

    The classes differ in size, and the start tells only part of what decides the label.
    """
    texts = pd.concat(load_dataset(name)["text"] for name in ("olid", "edos"))
    texts = texts.str.replace("@USER", "").sample(frac=1, random_state=0)
    vectoriser = TfidfVectorizer(min_df=3, sublinear_tf=True, stop_words="english")
    tfidf = vectoriser.fit_transform(texts)
    topics = normalize(TruncatedSVD(100, random_state=0).fit_transform(tfidf))
    clusters = KMeans(n_classes, random_state=0).fit_predict(topics)
    labels = [f"c{cluster}" for cluster in clusters]
    starts = texts.str.split().str[:_WORDS_KEPT].str.join(" ")
    return pd.DataFrame({"text": starts.to_numpy(), "label": labels}).drop_duplicates("text")
