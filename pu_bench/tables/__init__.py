"""`fit`: from a user's DataFrame to a chosen model, scores and findings.

A "mark" is what the pages and output files call a positive label, and a marked row is a labelled
one. `marking` types the columns and finds the marks, `analysis` learns from them, `checks` looks for
what would spoil that, `review` learns and counts from a person's answers, `findings` puts it all into
words, and `result` holds and saves it.
"""
