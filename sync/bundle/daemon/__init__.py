"""The daemon's side of exports and imports. It never sees an age file or a tar."""
