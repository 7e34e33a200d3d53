"""`experiment=leaderboard`: every method's mean rank, and which differences are more than chance.

A *problem* is one data set, seed and noise rate, on which all methods get the same rows and labels.
An *entrant* is a method, or a method with another prior. A *reference* sees true labels.

`board` chooses the runs, and applies the statistics in `ranks` and `significance` to them. The
other modules say, tabulate and draw the result, and `page` puts it in order.
"""
