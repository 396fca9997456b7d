"""Where cases come from: files, suites, logs, and the library of awkward turns."""
