"""The multivariate Wald-Wolfowitz test."""
