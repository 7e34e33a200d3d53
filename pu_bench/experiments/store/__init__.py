"""Where results are kept: MLflow, and the files that wait for it."""
