"""Finding records by their words and their meaning. `index.RecallIndex` is the way in."""
