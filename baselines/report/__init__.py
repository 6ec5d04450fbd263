"""The files that a run writes: its tables, report, figure, methods section and records."""
