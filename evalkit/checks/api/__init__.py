"""Checks of a reply's form: its status, fields, events and counts."""
