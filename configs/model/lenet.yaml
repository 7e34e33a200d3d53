# LeNet as PU-Bench has it, for grey images of 28 × 28 pixels
_target_: pu_bench.training.lenet.lenet
