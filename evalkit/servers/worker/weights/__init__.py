"""Real weights of a small model, for the cpu backend."""
