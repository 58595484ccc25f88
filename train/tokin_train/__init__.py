"""Trains the networks of the shogi engine Tokin."""
