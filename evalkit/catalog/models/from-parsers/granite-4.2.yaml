title: IBM Granite 4.2, which vLLM describes as Nemotron 3's format
extends: nemotron-3-nano
options: {reasoning-parser: granite_thinking_parser, tool-call-parser: granite_toolcall_parser}
