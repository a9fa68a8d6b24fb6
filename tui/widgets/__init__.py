"""The parts that screens are made of, and how stored things are drawn."""
