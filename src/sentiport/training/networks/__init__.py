"""Whole networks, one to a file."""
