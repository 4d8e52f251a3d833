"""Figures about labels: scores against a reference, and coverage."""
