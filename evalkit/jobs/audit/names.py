"""What an audit calls each request. No two share a name, or they would count as one."""

import os
from collections import Counter
from pathlib import Path

from evalkit.core.redaction import redactor
from evalkit.jobs.audit.result import Name
from evalkit.sources.traffic.entries import OwnId, Place


def names_of(requests: list[tuple[OwnId, Place]], files: list[Path]) -> list[Name]:
    """Its own id if no other has that. Else its line, with the file if there are several."""
    root = os.path.commonpath([file.absolute().parent for file in files])
    labels = {file: f"{file.absolute().relative_to(root)}:" for file in files}
    lines: list[Name] = [f"{labels[at.file]}{at.number}" if files[1:] else at.number for _, at in requests]
    ids, clean = Counter(own for own, _ in requests), redactor()
    usable = [own is not None and ids[own] == 1 and clean.text(str(own), True) == str(own) for own, _ in requests]
    taken = {line for line, is_usable in zip(lines, usable, strict=True) if not is_usable}
    names, seen = list[Name](), Counter[Name]()
    for (own, _), line, is_usable in zip(requests, lines, usable, strict=True):
        name = own if is_usable and own is not None and own not in taken else line
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")  # one line may hold several
    return names
