"""Shaped Unicode text."""
