from pathlib import Path
from typing import Annotated

import typer

_SOURCE = "A Hugging Face name, a model's folder, a `vllm serve` line in quotes, its file, or recipe:ORG/NAME."


def command(
    source: Annotated[str, typer.Argument(help=_SOURCE)],
    out: Annotated[Path | None, typer.Option(help="The file to write. By default, standard output.")] = None,
    build: Annotated[str, typer.Option(help="The vLLM whose recipe is read, or whose parsers are tried.")] = "latest",
) -> None:
    """Write the model profile for SOURCE, with what was guessed marked. No weights are fetched."""
    from evalkit.core.progress import say
    from evalkit.formats import write_document
    from evalkit.formats.yaml_dialect import dump_yaml
    from evalkit.models.profile import load_model
    from evalkit.servers.builds.resolve import ensure_build, resolve_build
    from evalkit.servers.cells import with_its_recipe
    from evalkit.servers.serving.hardware_flags import concerns_hardware
    from evalkit.servers.serving.parser_detection import detect_parsers

    profile = load_model(with_its_recipe(source, build))
    if profile.detect_parsers:
        found = detect_parsers(profile, ensure_build(resolve_build(build)))
        guessed = profile.guessed | {"parsers": found.summary}
        changes = {"options": profile.options | found.options, "guessed": guessed, "detect_parsers": False}
        profile = profile.model_copy(update=changes)
    if checkpoint := profile.checkpoint():
        profile = profile.model_copy(update={"revision": checkpoint.revision})
    document = profile.model_dump(mode="json", exclude_defaults=True, exclude={"extends"})
    if hardware := [f"--{name}" for name in profile.options if concerns_hardware(name)]:
        say(f"Note: only the native backend uses {', '.join(hardware)}; the CPU backends drop them")
    if out:
        write_document(out, document)
        say(f"Wrote {out}. Guessed: {', '.join(profile.guessed) or 'nothing'}")
    else:
        print(dump_yaml(document), end="")
