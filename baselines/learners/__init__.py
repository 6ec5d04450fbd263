"""Features and labels to one weight matrix."""
