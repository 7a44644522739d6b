"""How close the model comes to the thesis: fitting its open parameters, and checking them."""
