"""Responses, and how a file becomes them."""
