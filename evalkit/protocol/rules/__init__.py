"""Each API's published types and event order, and its maker's own client. An endpoint may have none."""

from evalkit.protocol.rules.api_rules import ApiRules
from evalkit.protocol.rules.chat import ChatRules
from evalkit.protocol.rules.completions import CompletionsRules
from evalkit.protocol.rules.messages import MessagesRules
from evalkit.protocol.rules.responses import ResponsesRules

__all__ = ["API_RULES", "ApiRules"]

API_RULES: dict[str, ApiRules] = {
    "chat": ChatRules(),
    "completions": CompletionsRules(),
    "messages": MessagesRules(),
    "responses": ResponsesRules(),
}
