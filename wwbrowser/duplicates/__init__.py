"""Detection of duplicate groups, classification of each match, and the choice of the files to retain."""
