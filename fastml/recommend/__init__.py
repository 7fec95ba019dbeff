"""Recommending items by the tags that users gave them."""

from fastml.recommend._recommender import TagRecommender

__all__ = ["TagRecommender"]
