"""Files in: references, predictions, traces, studies and splits."""
