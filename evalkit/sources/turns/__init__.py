"""The one library of awkward turns. The hunt, the audit and the round trip all draw on `twists`."""
