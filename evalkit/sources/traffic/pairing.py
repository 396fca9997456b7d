"""Joins requests and replies that were logged apart."""

import dataclasses
import pickle
import sqlite3
from collections.abc import Iterator

from evalkit.sources.traffic.entries import Found, Place

Half = tuple[Place, Found]
_MOST_IN_DOUBT = 200


def _joined(request: Half, answer: Half) -> Half:
    came = {key: getattr(answer[1], key) for key in ("status", "reply", "text")}
    return request[0], dataclasses.replace(request[1], **came)


class ById:
    """As in a batch's two files. The halves wait on disk."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._waiting = database
        database.execute("create table halves (id text, is_request, half)")
        database.execute("create index by_id on halves (id)")

    def add(self, half: Half) -> Iterator[Half]:
        found = half[1]
        name, is_request = repr(found.thread if found.own_id is None else found.own_id), found.request is not None
        query = "select rowid, half from halves where id = ? and is_request = ? limit 2"
        mates = self._waiting.execute(query, (name, not is_request)).fetchall()
        if len(mates) != 1:  # among several that share the id, none can be told from the others
            self._waiting.execute("insert into halves values (?, ?, ?)", (name, is_request, pickle.dumps(half)))
            return
        self._waiting.execute("delete from halves where rowid = ?", mates[0][:1])
        mate = pickle.loads(mates[0][1])
        yield _joined(half, mate) if is_request else _joined(mate, half)

    def rest(self) -> Iterator[Half]:
        return (pickle.loads(stored) for (stored,) in self._waiting.execute("select half from halves"))


class ByOrder:
    """A reply with no id belongs to the request just before it.

    After a request with no reply, the pairs are in doubt: a reply too many shows that requests overlapped.
    """

    def __init__(self) -> None:
        self._held: list[Half] = []
        self._unanswered = 0

    def add(self, half: Half) -> Iterator[Half]:
        follows_request = bool(self._held) and self._held[-1][1].request is not None
        self._held.append(half)
        self._unanswered += 1 if half[1].request is not None else -1
        if half[1].request is None and not follows_request:
            held, self._held, self._unanswered = self._held, [], max(self._unanswered, 0)
            yield from held
        elif half[1].request is None and not self._unanswered:
            yield from self.rest()
        elif len(self._held) > _MOST_IN_DOUBT:
            last = [self._held.pop()] if half[1].request is not None else []
            yield from self.rest()
            self._held, self._unanswered = last, len(last)

    def rest(self) -> Iterator[Half]:
        halves: list[Half] = []
        for half in self._held:
            halves.append(_joined(halves.pop(), half) if half[1].request is None else half)
        self._held, self._unanswered = [], 0
        return iter(halves)
