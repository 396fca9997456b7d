"""Puts back the turns that a server had kept for `previous_response_id`, from the log's earlier requests."""

import json
import sqlite3
from typing import Any

from evalkit.protocol.endpoints import Reply, as_list, as_mapping


class Histories:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._turns = database
        database.execute("create table turns (id text primary key, earlier, items)")

    def add(self, body: dict[str, Any], reply: Reply) -> None:
        """Each turn is stored once, with the id of the turn before."""
        row = str(reply.id), str(body.get("previous_response_id") or ""), json.dumps([*_items(body), *reply.items])
        self._turns.execute("insert or ignore into turns values (?, ?, ?)", row)

    def whole_input(self, body: dict[str, Any]) -> list[Any] | None:
        """None if the log lacks an earlier turn."""
        turns, name, seen = [_items(body)], str(body["previous_response_id"]), set[str]()
        while name:
            row = self._turns.execute("select earlier, items from turns where id = ?", (name,)).fetchone()
            if not row or name in seen:
                return None
            seen.add(name)
            name = row[0]
            turns.append(json.loads(row[1]))
        return [item for turn in reversed(turns) for item in turn]


def _items(body: dict[str, Any]) -> list[Any]:
    given = as_list(body.get("input"))
    return [{"role": "user", "content": item} if isinstance(item, str) else item for item in given]


def answers_a_call(body: dict[str, Any]) -> bool:
    return any(str(as_mapping(item).get("type")).endswith("_call_output") for item in _items(body))
