"""Model profiles, their chat templates, and how each spells a turn."""
