"""A vault's state in a form that can travel, and the merge that bundles and sync both use."""
