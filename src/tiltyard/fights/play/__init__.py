"""A fight blow by blow, to watch or to play."""
