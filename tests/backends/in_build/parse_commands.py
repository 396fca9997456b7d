"""Run by a build's Python: prints what vLLM objects to in each command and in its model's configuration, as JSON."""

import contextlib
import dataclasses
import io
import json
import sys
import typing

import vllm.platforms

_ = vllm.platforms.current_platform

from evalkit_worker import model_support  # noqa: E402
from vllm.config.speculative import SpeculativeConfig, SpeculativeMethod  # noqa: E402
from vllm.entrypoints.cli.serve import ServeSubcommand  # noqa: E402
from vllm.reasoning import ReasoningParserManager  # noqa: E402
from vllm.tool_parsers import ToolParserManager  # noqa: E402
from vllm.utils.argparse_utils import FlexibleArgumentParser  # noqa: E402

parser = FlexibleArgumentParser()
serve = ServeSubcommand()
serve.subparser_init(parser.add_subparsers(dest="subparser"))


def objection(command):
    with contextlib.redirect_stderr(io.StringIO()) as printed:
        try:
            arguments = parser.parse_args(command[1:])
        except SystemExit:
            return printed.getvalue().splitlines()[-1]
    serve.validate(arguments)
    # The parser takes these as plain text and JSON; vLLM looks them up later.
    speculation = arguments.speculative_config or {"method": "ngram"}
    unknown = set(speculation) - {field.name for field in dataclasses.fields(SpeculativeConfig)}
    unknown |= {speculation["method"]} - set(typing.get_args(SpeculativeMethod))
    unknown |= {arguments.reasoning_parser} - set(ReasoningParserManager.list_registered())
    unknown |= {arguments.tool_call_parser} - set(ToolParserManager.list_registered())
    return f"unknown: {sorted(unknown)}" if unknown else model_support.objection(command, "nvidia")


print(json.dumps([objection(command) for command in json.load(sys.stdin)]))
