"""The limits on input, all stated in docs/files.md."""

MAX_TEXT_CHARS = 1_000_000
MAX_LINE_CHARS = 10_000_000
MAX_CLASSES = 100
MAX_TERM_CHARS = 100
MAX_MODEL_BYTES = 500_000_000
