"""What a hunt sends: twists to a plain answer, and the case that each list of them makes."""
