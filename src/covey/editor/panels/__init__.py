"""The editor's panels, one to a file."""
