"""The folder that holds a team's state."""
