"""Tables, figures and pages, as functions of a table of runs.

`runs` describes that table. `sweep` writes what every sweep leaves in its folder, and `studies`
writes the report of each shipped experiment, the paper's among them.
"""
