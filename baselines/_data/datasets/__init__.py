"""The known datasets, in the order of the tables."""

from .cold import COLD
from .edos import EDOS
from .olid import OLID
from .swsr import SWSR

DATASETS = {dataset.name: dataset for dataset in (OLID, SWSR, EDOS, COLD)}
