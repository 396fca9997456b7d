"""Each API's published types and event order, and its maker's own client. An endpoint may have none."""

from evalkit.endpoints.rules.api_rules import ApiRules
from evalkit.endpoints.rules.chat import ChatRules
from evalkit.endpoints.rules.completions import CompletionsRules
from evalkit.endpoints.rules.messages import MessagesRules
from evalkit.endpoints.rules.responses import ResponsesRules

__all__ = ["API_RULES", "ApiRules"]

API_RULES: dict[str, ApiRules] = {
    "chat": ChatRules(),
    "completions": CompletionsRules(),
    "messages": MessagesRules(),
    "responses": ResponsesRules(),
}
