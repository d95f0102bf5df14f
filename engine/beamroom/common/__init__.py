"""What every layer needs: errors, notes, files, progress, threads and processes."""
