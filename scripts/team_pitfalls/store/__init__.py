"""Reading a knowledge base: finding it, its stack of layers, the cache and local state."""
