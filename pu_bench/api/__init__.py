"""What a notebook calls. The command line calls the same."""
