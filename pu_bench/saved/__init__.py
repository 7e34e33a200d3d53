"""Fitted models as files, and what earlier releases stored.

container  `dumps` and `loads`: the one format, for `fit`'s model and for a run's
objects    an object as plain data, and back
names      the stable name of a class, and which names a file may hold
trees      our own form of scikit-learn's trees
migrate    upgrades every earlier format as it is read
"""
