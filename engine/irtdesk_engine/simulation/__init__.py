"""Simulated data, and studies built on them."""
