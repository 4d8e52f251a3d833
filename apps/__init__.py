"""What people run: the command line, the launcher and the dashboard. They parse, call and display."""
