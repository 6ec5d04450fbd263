"""What a run writes, and the gate that holds it against an earlier run."""
