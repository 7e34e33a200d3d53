"""The reports of the shipped experiments. The paper's is large enough to be `report.paper`.

Each experiment's YAML file names its own under `experiment.report`, as a user's does.
"""
