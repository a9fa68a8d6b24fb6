"""One module for each format. `registry` picks among them by content."""
