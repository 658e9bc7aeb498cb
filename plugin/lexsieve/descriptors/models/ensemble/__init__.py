"""The default model, `best`: simple models propose descriptors, and a network ranks them."""
