"""Runs cases on cells: plan, send, judge, write, resume; here, under papermill or on Ray."""
