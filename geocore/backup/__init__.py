"""Backups of a workspace: taking one while it runs, restoring one, and the daily snapshots."""
