"""What every folder needs: errors, notes, spelling, writing files and sharing out work."""
