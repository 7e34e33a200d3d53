"""The estimators. Each learns the true class y from features X and the labels s.

s is True for a *labelled* row, which is known or claimed to be positive. P is the set of labelled
rows, and U a sample of the whole population, in which the share of positives is the *prior* π.
The *label frequency* c is the share of positives that are labelled.
"""
