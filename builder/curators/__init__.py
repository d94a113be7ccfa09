"""Curators read conversations and propose changesets."""
