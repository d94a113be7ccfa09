"""The graph: wikilinks and their resolution, hubs, the index, checking and repair."""
