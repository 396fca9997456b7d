"""The parts of `repro.py` that evalkit's own code cannot supply. They use the standard library only.

`bundling` copies what a case needs from here and from `trials`, so a repro judges with the very checks that failed.
"""
