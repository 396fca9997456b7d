"""One module for each API that vLLM serves. Each defines an `ENDPOINT`."""

from evalkit.core import discovered
from evalkit.endpoints.demands import CONSTRAINT_KEYS, Constraint, Demands, Tool, as_list, as_mapping, written_name
from evalkit.endpoints.endpoint import Endpoint
from evalkit.endpoints.exchange import Exchange, Trace, TransportFault, spent_tokens
from evalkit.endpoints.reply import (
    Logprob,
    Reply,
    ToolCall,
    call_values,
    error_text,
    parsed_or_text,
    quoted,
    quoted_calls,
    same_json,
)
from evalkit.endpoints.said import Said

ENDPOINTS: dict[str, Endpoint] = {each.name: each for each in discovered(__name__, Endpoint)}
