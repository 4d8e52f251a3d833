"""Whether anything is lost or doubled when things fail. The tests run a quick form of the same scenarios."""
