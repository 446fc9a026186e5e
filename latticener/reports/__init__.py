"""Results set out for people to read: one model's errors, and several runs side by side."""
