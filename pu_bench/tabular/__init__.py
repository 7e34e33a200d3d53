"""A typed DataFrame in; a chosen model, scores and findings out.

A "mark" is what the pages and output files call a positive label, and a marked row is a labelled
one. `analysis` does the work, and `result` holds and saves what it found.
"""
