"""`fit`: from a user's DataFrame to a chosen model, scores and findings.

A "mark" is what the pages and output files call a positive label, and a marked row is a labelled
one. `marking` types the columns and finds the marks, `analysis` fits the model, `checks` looks for
what would spoil it, `answer` puts it into words, and `result` holds and saves it.
"""
