"""Names for the types that the package passes around."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Labels: TypeAlias = NDArray[np.object_]
Sparse: TypeAlias = csr_array

# {name of a word list: {term: strength}}
Lexicon: TypeAlias = Mapping[str, Mapping[str, float]]
