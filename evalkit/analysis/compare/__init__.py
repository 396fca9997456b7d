"""What a change of server does: to one case, to its replies, and to a whole run."""
