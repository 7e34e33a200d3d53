# Ours, and the most accurate: five learners, blended and corrected for the noise
_target_: pu_bench.methods.noise_stack.NoiseStack
