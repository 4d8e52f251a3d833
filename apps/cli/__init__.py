"""The `geoanno` command."""
