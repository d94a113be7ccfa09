"""What is stored, and finding it: settings, the archive, notes and their Markdown form, search."""
