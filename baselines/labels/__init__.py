"""Reading label columns: their classes, their hierarchy, and which label is harmless."""
