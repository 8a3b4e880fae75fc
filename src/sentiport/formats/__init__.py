"""Readers and writers of files, one for each format."""
