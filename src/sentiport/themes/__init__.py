"""Mentions -> terms -> themes."""
