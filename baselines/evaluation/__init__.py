"""Systems and their predictions to scores; the checks and the audit."""
