"""The commands. They parse arguments and print; each imports what it needs when it runs."""
