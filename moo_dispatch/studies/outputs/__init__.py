"""The kinds of table and figure that a study can make. Each is one class."""
