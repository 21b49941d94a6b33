"""Copies of a world's state: in memory, as a hash, and as a file."""
