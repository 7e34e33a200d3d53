"""From a file or a DataFrame to typed columns and features. Sweeps and `fit` both go through here.

A column's *kind* is what it is read as, such as a number or a date. A *typed* DataFrame has one dtype
for each kind: float, datetime, category or str.

files     `read`: a file to a DataFrame, below the header that `headers` finds
schema    `Schema.infer` decides each column's kind by the rules in `kinds`; `parse` types the columns
cells     the one grammar of numbers, dates, empty cells and category levels
labels    which rows a label column marks as positive
features  a typed DataFrame to a matrix, with `scaling` for its numbers
"""
