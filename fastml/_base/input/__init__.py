"""Checking and encoding X, y and weights."""
