"""The review loop: draw rows, read a person's answers about them, and count what is left.

All that the loop needs is in its sheet, `to_check.csv`. `lines` is what the sheet records, `reading`
and `identity` find each line's row again, `rounds` says which answers are random samples, `counting`
estimates from those, `drawing` picks the next rows, and `progress` puts one round together.
docs/own-data.md gives the method.
"""
