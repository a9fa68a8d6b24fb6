"""The owner's decisions: confirming, ending and editing records, and undo."""
