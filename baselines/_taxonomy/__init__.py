"""Tasks, their labels and their hierarchy. Released pickles look for both classes here."""

from .tasks import NONE, Task, Taxonomy

__all__ = ["NONE", "Task", "Taxonomy"]
