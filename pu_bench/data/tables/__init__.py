"""A user's table, from a file or a DataFrame to features.

files, reading  a file to a `RawTable` of text cells; nothing later knows of files
frames          a user's DataFrame to the same
columns         those cells to a typed DataFrame, with `values` parsing numbers and dates
labelled        that DataFrame with its labels, which is what `tabular` and `dataset` take
encoding        a DataFrame to features
"""
