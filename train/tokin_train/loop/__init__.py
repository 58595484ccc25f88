"""Self-play, training, agreement and a match, over and over."""
