"""The managers' pages about one project's labels."""
