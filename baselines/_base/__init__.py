"""What every stage needs: errors, notes, limits, array types, spelling and writing."""
