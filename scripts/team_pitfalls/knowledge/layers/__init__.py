"""Reading lessons: finding the knowledge bases, their stack of layers, and the cache."""
