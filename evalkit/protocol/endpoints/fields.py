"""The fields of a request that each API, or any vLLM from 0.17 on, defines."""

from typing import Any

_OF_ALL = """model stream temperature top_p top_k min_tokens vllm_xargs watermarking mm_payload return_mm_kwargs"""
_OF_SAMPLING = """stream_options frequency_penalty presence_penalty repetition_penalty logit_bias min_p seed stop
stop_token_ids ignore_eos include_stop_str_in_output skip_special_tokens spaces_between_special_tokens priority
structured_outputs thinking_token_budget"""
# vLLM has dropped the `guided_` fields, and an audit is there to show that they are ignored.
_OF_CHAT_AND_COMPLETIONS = """add_special_tokens allowed_token_ids bad_words best_of echo length_penalty logprobs
logprob_token_ids max_tokens n prompt_logprobs repetition_detection response_format return_token_ids
return_token_offsets return_tokens_as_token_ids return_weight_versions routed_experts_prompt_start stream_interval
truncate_prompt_tokens truncation_side use_beam_search structural_tag guided_json guided_regex guided_choice
guided_grammar guided_decoding_backend guided_whitespace_pattern"""
_OF_TEMPLATES = """tools tool_choice chat_template_kwargs service_tier"""
_OF_CHAT_AND_RESPONSES = """include_reasoning media_io_kwargs mm_processor_kwargs parallel_tool_calls top_logprobs store
prompt_cache_options prompt_cache_retention moderation"""
_OF_CHAT = """messages add_generation_prompt chat_template continue_final_message documents max_completion_tokens
reasoning_effort return_assistant_tokens_mask return_prompt_text audio function_call functions modalities prediction
verbosity web_search_options"""
_OF_RESPONSES = """input instructions background conversation context_management enable_response_messages include
max_output_tokens max_tool_calls previous_input_messages previous_response_id prompt reasoning text truncation"""
_OF_MESSAGES = """messages system max_tokens stop_sequences output_config thinking cache_control context_management"""

DEFINED = {
    name: frozenset(" ".join([_OF_ALL, *lists]).split())
    for name, lists in {
        "chat": (_OF_SAMPLING, _OF_CHAT_AND_COMPLETIONS, _OF_TEMPLATES, _OF_CHAT_AND_RESPONSES, _OF_CHAT),
        "completions": (_OF_SAMPLING, _OF_CHAT_AND_COMPLETIONS, "prompt prompt_embeds suffix"),
        "responses": (_OF_SAMPLING, _OF_TEMPLATES, _OF_CHAT_AND_RESPONSES, _OF_RESPONSES),
        "messages": (_OF_TEMPLATES, _OF_MESSAGES),
    }.items()
}
# These are defined too. They say who asked, or from which machine, and change no reply.
PERSONAL = frozenset(
    {"user", "metadata", "safety_identifier", "prompt_cache_key", "cache_salt", "request_id", "session_id"}
    | {"kv_transfer_params", "ec_transfer_params"}
)
ALL_FIELDS = PERSONAL.union(*DEFINED.values())


def defined_fields(endpoint: str, body: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in body.items() if key in DEFINED[endpoint]}
