"""Systems and their predictions to scores; the audit and the checks."""
