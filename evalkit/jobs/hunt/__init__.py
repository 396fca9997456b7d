"""Looks for faults that no case covers yet. `docs/hunt.md` tells how."""
