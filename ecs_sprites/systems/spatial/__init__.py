"""Spatial queries. Everything may have moved since the last one, so each builds what it needs afresh."""
