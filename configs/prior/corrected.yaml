# Estimated together with the noise rate, so wrong labels do not inflate it
_target_: pu_bench.correction.estimate.corrected
