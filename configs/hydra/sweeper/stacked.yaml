# pu-bench expands the whole sweep itself, so that the cells that share rows can train together.
params: {}  # an experiment's axes, as for Hydra's basic sweeper
