"""Figures about labels: scores, the gate, agreement, suspect labels, and the people who made them."""
