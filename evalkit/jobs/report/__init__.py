"""What a run ends in: a report to read, and an issue to post."""
