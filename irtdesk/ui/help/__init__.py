"""The Help menu's windows."""
