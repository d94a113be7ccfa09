"""The one way notes change: operations, checked and then applied."""
