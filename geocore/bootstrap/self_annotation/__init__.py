"""Paper 003's self-annotation: a gazetteer labels raw text with the relations between its places."""
