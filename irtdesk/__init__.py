"""IRT Desk: the window and the command line."""
