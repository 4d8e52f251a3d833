"""Starts and stops Label Studio, the backend and the dashboard."""
