"""What is simulated: roads, layout, equipment, work lists, scenarios and instances."""
