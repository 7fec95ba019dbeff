"""Word vectors: learning them, reading them, and searching them with the kNN kernels."""

from fastml.words._cooccurrence import CooccurrenceEmbedding
from fastml.words._vectors import UnknownWordError, WordVectors
from fastml.words._word2vec import Word2Vec

__all__ = ["CooccurrenceEmbedding", "UnknownWordError", "Word2Vec", "WordVectors"]
