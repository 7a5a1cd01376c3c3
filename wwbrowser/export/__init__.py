"""Export of results as table and figure files. Only this package and `evaluation.reports` import matplotlib."""
