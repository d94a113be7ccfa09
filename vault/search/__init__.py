"""Finding notes and messages by keyword and by meaning."""
