"""Penalised iteratively reweighted least squares, and what it does under separation."""
