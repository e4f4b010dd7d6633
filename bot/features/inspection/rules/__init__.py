"""Pure rules: from a change to the decisions that bear on it."""
