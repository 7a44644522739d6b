"""The compiled core: events, features and scoring programs, over NumPy arrays."""
