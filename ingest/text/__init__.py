"""Any user's file as clean text."""
