"""Writes which front end `auto` would choose. Usage: python -m PACKAGE.vllm_frontend_choice ORDER FILE"""

import json
import sys
from pathlib import Path
from typing import Any


def main(order: dict[str, Any], out: Path) -> None:
    from vllm.entrypoints.cli.serve import make_arg_parser
    from vllm.entrypoints.launchers import frontend_selection as selection
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    arguments = make_arg_parser(FlexibleArgumentParser()).parse_args(order["arguments"])
    # vLLM would load the model's layers to learn these.
    facts = selection.ModelFacts("generate", False, order["takes_media"], False, order["is_mistral"])
    selection.lookup_model_facts, selection._third_party_plugins = lambda _: facts, lambda _: []
    decision = selection.resolve_frontend(arguments)
    if decision.warn:
        raise SystemExit(decision.reason)
    out.write_text(decision.frontend)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]), Path(sys.argv[2]))
