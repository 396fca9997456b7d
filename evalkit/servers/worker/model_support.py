"""Says why this vLLM cannot serve a model, from the model's configuration alone.

vLLM meets some of these only after it has downloaded the weights. This file stands alone, since a container gets
only its text. Usage: `python -c SOURCE ACCELERATOR vllm serve ...`. Prints the objection as JSON, or null.
"""

import importlib.util
import json
import re
import sys
from typing import Any

_READS_HIDDEN_STATES = ("eagle3", "dflash", "dspark")  # drafters that need the target's inner layers
_UNKNOWN = re.compile(
    r"model type `\S+` but Transformers does not recognize|architectures? \[.*?\] (is|are) not supported"
    r"|Unsupported speculative method[^\n]*"
)


def _engine_arguments(command: list[str]) -> Any:
    from vllm.engine.arg_utils import AsyncEngineArgs
    from vllm.entrypoints.cli.serve import ServeSubcommand
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    parser = FlexibleArgumentParser()
    ServeSubcommand().subparser_init(parser.add_subparsers(dest="subparser"))
    parsed = parser.parse_args(command[1:])
    parsed.model = parsed.model_tag
    return AsyncEngineArgs.from_cli_args(parsed)


def objection(command: list[str], accelerator: str) -> "str | None":
    """Any other fault is raised."""
    import transformers
    from vllm.config import ParallelConfig
    from vllm.model_executor.models.interfaces import supports_eagle3

    arguments = _engine_arguments(command)
    try:
        model = arguments.create_model_config()
        speculation = arguments.create_speculative_config(model, ParallelConfig())
    except (ValueError, NotImplementedError) as error:
        if not (unknown := _UNKNOWN.search(str(error))):
            raise
        if unknown.group().startswith("model type"):
            kind = unknown.group().split("`")[1]
            return f"its transformers {transformers.__version__} does not know the model type {kind}"
        return unknown.group()
    has_deep_gemm = any(map(importlib.util.find_spec, ("deep_gemm", "vllm.third_party.deep_gemm")))
    if accelerator == "nvidia" and hasattr(model.hf_text_config, "index_topk") and not has_deep_gemm:
        return "its sparse attention needs DeepGEMM, which this build lacks"
    if speculation and speculation.method in _READS_HIDDEN_STATES:
        served, name = model.registry.resolve_model_cls(model.architectures, model)
        if not supports_eagle3(served):
            return f"{name} does not offer the hidden states that {speculation.method} drafts from"
    return None


if __name__ == "__main__":
    import vllm.platforms

    _ = vllm.platforms.current_platform  # before vLLM's other modules, which a platform's plugin imports too
    print(json.dumps(objection(sys.argv[2:], sys.argv[1])))
