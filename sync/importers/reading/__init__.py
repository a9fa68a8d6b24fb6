"""Files as people really save them, whatever product wrote them."""
