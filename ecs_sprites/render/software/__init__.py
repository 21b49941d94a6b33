"""The software back end."""
