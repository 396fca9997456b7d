from pathlib import Path
from typing import Annotated, Any

import typer

import evalkit
from evalkit.cli import options
from evalkit.core import InputError, RunSettings, listed


@options.with_settings("model", "served_model", "seed", "timeout", "allow_crashes")
def command(
    case: Annotated[str, typer.Argument(metavar="CASE", help="A case, or a JSON file that holds one request's body.")],
    url: Annotated[str, typer.Option(help="The live server. The key is read from EVALKIT_API_KEY.")],
    out: Annotated[Path, typer.Option(help="The case file to write.")],
    endpoint: Annotated[str, typer.Option(help="The endpoint that a bare request was sent to.")] = "chat",
    **settings: Any,
) -> None:
    """Save what a live server's model writes, as a case that replays it with no GPU."""
    from evalkit.core.redaction import redact_value
    from evalkit.formats import FROM_LOG, catalog_files, validated, with_controls, write_document
    from evalkit.models.profile import load_model
    from evalkit.running.sending.recording import Recorder
    from evalkit.servers.backends.url import RemoteServer
    from evalkit.servers.cells import make_cell

    model, served_model = settings.pop("model", None), settings.pop("served_model", None)
    sending = validated(RunSettings, settings, "record")
    loaded, *others = evalkit.load_cases(_bare_request(case, model, endpoint) or case)
    if others:
        raise InputError(f"{case} holds {len(others) + 1} cases; record takes one")
    if any(each.kills_engine for each in with_controls([loaded])) and not sending.allow_crashes:
        raise InputError(f"case {loaded.id} can kill the engine; --allow-crashes sends it all the same")
    cell = make_cell(url=url, model=model or loaded.model, served_model=served_model)
    with RemoteServer(cell) as server:
        recorded = Recorder(server, load_model(cell.model), sending.seed, sending.timeout).record(loaded, cell.model)
    is_public = loaded.id in catalog_files("cases") and not Path(case).exists()
    recorded = recorded if is_public else recorded.replace(tags=recorded.tags | FROM_LOG)
    write_document(out, redact_value(recorded.as_document()), private=not is_public)
    print(f"{recorded.notes.removesuffix(loaded.notes).strip()}\nReplay it with: evalkit run {out} --build latest")


def _bare_request(name: str, model: str | None, endpoint: str) -> dict[str, Any] | None:
    """A case around the file's contents, if they are a request as an application sent it."""
    from evalkit.core.progress import say
    from evalkit.formats import SET_BY_EVALKIT, read_document
    from evalkit.formats.steps import as_sent
    from evalkit.pages.text import printable
    from evalkit.protocol.endpoints.fields import DEFINED, defined_fields

    body = read_document(Path(name)) if Path(name).is_file() else None
    if not isinstance(body, dict) or "request" in body or not body.keys() & {"messages", "prompt", "input"}:
        return None
    if not model:
        raise InputError(f"{name} is a bare request; name the model's family with --model, such as --model glm")
    if endpoint not in DEFINED:
        raise InputError(f"--endpoint: expected one of {', '.join(DEFINED)}")
    body = as_sent({"request": body})["request"]
    if dropped := sorted(body.keys() - DEFINED[endpoint]):
        say(printable(f"Dropped from the request, as personal or not defined by the endpoint: {listed(dropped, 30)}."))
    request = {key: value for key, value in defined_fields(endpoint, body).items() if key not in SET_BY_EVALKIT}
    return {"id": "recorded", "model": model, "endpoint": endpoint, "request": request}
