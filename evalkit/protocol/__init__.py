"""What each API demands and answers, its published rules, and the validators that hold text to a constraint."""
