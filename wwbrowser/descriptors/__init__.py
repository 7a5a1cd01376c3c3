"""Image descriptors, and the similarity methods that extract and score them."""
