"""Resource traces."""
