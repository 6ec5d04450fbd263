"""A trained model, its file, its thresholds and its explanations."""
