"""The database: tables, views and transactions."""
