"""A user's own requests and replies: read from the files that people have, and made into cases."""
