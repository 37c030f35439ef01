"""Making a library ready for one kind of read."""
