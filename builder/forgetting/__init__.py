"""Removing messages, and all that was derived from them, for good.

One transaction changes the archive and sets a marker. The files, the index and SQLite's free pages
follow, and the marker is cleared last, so a run that is killed is finished by the next.
"""
