"""Who reaches the dashboard: the sign-in, and the guard in front of every request."""
