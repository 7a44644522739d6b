"""Studies: files that declare runs, and the tables and figures to make from them."""
