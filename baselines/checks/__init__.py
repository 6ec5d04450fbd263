"""Everything that passes or fails: the checks of data, the audit, minimums and the gate."""
