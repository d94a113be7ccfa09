"""One function for each command, with no printing, so that Python programs can call them too."""
