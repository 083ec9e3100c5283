"""The record files, and the disposable SQLite index of them. All SQL is in this package."""
