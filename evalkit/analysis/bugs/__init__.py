"""The bugs in a results folder: where each fails, and what mends it. The report and the draft both ask here."""
