"""The class labels of a data set, and the search for wrong and missing ones."""
