"""The training benchmark under its first name. Like the new one, it runs from a checkout."""

from scripts.benchmarks.training import main

if __name__ == "__main__":
    main()
