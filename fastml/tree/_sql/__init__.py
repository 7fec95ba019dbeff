"""A tree's prediction in SQL."""
