"""The model of wrong labels."""
