"""Plays cases and logs to real clients, whose requests bring no script."""
