"""Picks the parsers of a build that read a model's own turns back."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.core import Provenance, listed
from evalkit.core.paths import cached_folder, digest
from evalkit.core.progress import doing, say
from evalkit.models.folder import ensure_model_folder
from evalkit.models.profile import ModelProfile
from evalkit.models.sources.documents import PARSER_OPTIONS
from evalkit.models.templates.samples import SAMPLE_PROMPT, sample_texts, thinking_switch
from evalkit.servers.builds.build import Build
from evalkit.servers.builds.overlay import ensure_overlay
from evalkit.servers.processes.kept import output_of
from evalkit.servers.serving.launch import WORKER_PACKAGE, server_environment

# Many parsers read the same format. These came first, and the others copy them.
_MOST_USED = {
    "tool-call-parser": ("hermes", "qwen3_coder", "glm47", "llama3_json", "pythonic"),
    "reasoning-parser": ("qwen3", "deepseek_r1", "glm45"),
}


class Detected(NamedTuple):
    options: dict[str, Any]
    summary: str


def with_parsers(options: dict[str, Any], profile: ModelProfile, build: Build) -> tuple[dict[str, Any], Provenance]:
    """A server's options, with parsers if the profile leaves them open, and a record of all that was guessed."""
    guessed = profile.guessed
    if profile.detect_parsers and not any(name in options for name in PARSER_OPTIONS):
        detected = detect_parsers(profile, build)
        say(f"Note: no parser is named for {profile.id}. {detected.summary}")
        options, guessed = options | detected.options, guessed | {"parsers": detected.summary}
    return options, {"guessed": guessed} if guessed else {}


def detect_parsers(profile: ModelProfile, build: Build) -> Detected:
    options: dict[str, Any] = {}
    sentences = []
    for option, scores in _scores(profile, build).items():
        if (top := max(scores.values())) <= scores[""]:
            sentences.append(f"No --{option} of vLLM {build.version} helps to read its turns.")
            continue
        tied = (name for name in scores if scores[name] == top)
        best, *others = (name for *_, name in sorted(_rank(name, option, profile) for name in tied))
        options[option] = best
        equals = f" (as well as {listed(others, 3)})" if others else ""
        sentences.append(f"--{option} {best} reads its turns best{equals}.")
    if "tool-call-parser" in options:
        options["enable-auto-tool-choice"] = True
    return Detected(options, " ".join(sentences))


def _rank(parser: str, option: str, profile: ModelProfile) -> tuple[int, int, str]:
    """Among equals, the parser that is named after the model, and then the most used."""
    name, model = (re.sub(r"[\W_]", "", text.lower()) for text in (parser, profile.id))
    return -len(name) if name in model else 0, (*_MOST_USED[option], parser).index(parser), parser


def _samples(profile: ModelProfile) -> list[dict[str, Any]]:
    deriver, defaults = profile.deriver(), profile.template_settings
    switch = thinking_switch(deriver.render, defaults)
    return [
        {
            "text": next((text.removesuffix(stop) for stop in deriver.stop_tokens if text.endswith(stop)), text),
            "settings": settings,
            "reasoning": turn.reasoning if turn.reasoning and turn.reasoning in text else "",
            "content": turn.content or "",
            "calls": [call.model_dump() for call in turn.calls],
        }
        for settings in ([defaults | each for each in switch] if switch else [defaults])
        for turn, text in sample_texts(deriver, settings)
    ]


def _scores(profile: ModelProfile, build: Build) -> dict[str, dict[str, int]]:
    """For each of the two options, each parser's score."""
    order = {
        "folder": str(ensure_model_folder(profile).path),
        "tools": SAMPLE_PROMPT.tools,
        "samples": _samples(profile),
    }
    variables = server_environment(ensure_overlay(build, [])) | {"HF_HUB_OFFLINE": "1", "CUDA_VISIBLE_DEVICES": ""}

    def fill(folder: Path) -> None:
        doing(f"Trying the parsers of vLLM {build.version} on the turns of {profile.id} (first use only)")
        (folder / "order.json").write_text(json.dumps(order))
        files = [str(folder / name) for name in ("order.json", "scores.json")]
        command = [str(build.python), "-m", f"{WORKER_PACKAGE}.parser_trials", *files]
        output_of(command, f"cannot try the parsers on {profile.id}", os.environ | variables)

    folder = cached_folder("parsers", f"{profile.id}-{digest([build.fingerprint, order])}", fill)
    return dict(json.loads((folder / "scores.json").read_bytes()))
