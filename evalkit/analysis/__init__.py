"""The only place that aggregates or compares."""
