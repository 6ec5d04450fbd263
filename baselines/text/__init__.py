"""From a typed text to its words, and what differs by language."""
