"""Characters: their fields, derived values, modifiers and actions, and the drafts that rules see."""
