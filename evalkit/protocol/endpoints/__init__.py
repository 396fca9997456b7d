"""One module for each API that vLLM serves. Each defines an `ENDPOINT`."""

from evalkit.core import discovered
from evalkit.protocol.endpoints.demands import (
    CONSTRAINT_KEYS,
    Constraint,
    Demands,
    Tool,
    as_list,
    as_mapping,
    written_name,
)
from evalkit.protocol.endpoints.endpoint import Endpoint
from evalkit.protocol.endpoints.exchange import Exchange, Trace, TransportFault, spent_tokens
from evalkit.protocol.endpoints.reply import (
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
from evalkit.protocol.endpoints.said import Said

ENDPOINTS: dict[str, Endpoint] = {each.name: each for each in discovered(__name__, Endpoint)}
