"""What `assign` writes for people and for other programs: tables, a report and its figures."""
