"""Overrides in, checked cells out."""
