"""Methods that run a neural network."""
