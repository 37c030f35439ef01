"""What every layer needs: errors, paths, safe output, and tables as text."""
