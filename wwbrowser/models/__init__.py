"""Download, storage and execution of neural networks."""
