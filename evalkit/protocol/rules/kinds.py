"""The ways in which a reply can break its API's rules. A place names the event, and then the field."""

KINDS = {
    "missing": "{place} is missing",
    "empty": "{place} is empty",
    "wrong_type": "{place} may not be {subject}",
    "wrong_value": "{place} is {subject}",
    "changes": "{place} changes during the stream",
    "misnumbered": "{place} does not number the {subject}, from 0",
    "mismatched": "{place} is not that of {subject}",
    "replaced": "{place} is not the one that it was added with",
    "differs": "{place} differs from {subject}",
    "too_late": "{place} may not follow {subject}",
    "too_early": "{place} may not come before {subject}",
    "misplaced": "{place} is in {subject}",
    "unfinished": "{place} does not end with {subject}",
    "malformed": "{place} is too malformed for every rule to be applied",
}
