# Dist-PU with PU-Bench's settings
defaults:
  - /method/dist_pu@_here_

weight_decay: 0.0005
schedule: step  # they cut the rate to a sixth for the second half
entropy: 0.0
mixup: 5.0
