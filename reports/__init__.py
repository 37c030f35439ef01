"""Query results out: tables, figures and pages."""
