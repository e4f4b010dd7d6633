"""Released names that the product no longer needs. `minutebook._old_paths` serves them from their old paths."""
