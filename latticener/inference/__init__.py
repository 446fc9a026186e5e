"""A trunk that only reads: the arithmetic of `nn`, on arrays, with its weights packed once."""
