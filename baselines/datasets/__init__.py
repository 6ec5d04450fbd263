"""The known datasets and lexicons, and loading any source."""
