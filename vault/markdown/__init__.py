"""Changing the blocks of a Markdown file that the program wrote, and not a byte more."""
