"""Words, tags, entities and dependency trees, and how naturally a sentence reads."""

from fastml.text._analyzer import Analyzer
from fastml.text._scorer import SentenceScore, SentenceScorer
from fastml.text._sentence import Entity, Sentence, Word

__all__ = ["Analyzer", "Entity", "Sentence", "SentenceScore", "SentenceScorer", "Word"]
