"""Reports to mentions to sites; their tables and maps."""
