"""Draws figure descriptions with QPainter: on screen, or in any thread on an image or a page."""
