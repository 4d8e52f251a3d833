"""Taggers: from texts to labelled spans."""
