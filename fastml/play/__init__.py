"""Learning a game from one recording, and playing it: Tom Murphy's learnfun and playfun."""

from fastml.play._emulator import Emulator
from fastml.play._learnfun import Learnfun
from fastml.play._movie import Movie
from fastml.play._playfun import Playfun

__all__ = ["Emulator", "Learnfun", "Movie", "Playfun"]
