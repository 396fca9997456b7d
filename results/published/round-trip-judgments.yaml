# Model-labelled. A failure takes the first entry whose frontend, models, turns, endpoints, stream and reason all fit it.
- fault: vLLM
  models: [dots, hy3, hy4, internlm2, step-3]
  endpoints: [responses]
  reason: FunctionTool|was dropped|finish_reason is stop
  why: >-
    The parser reads `tool.function`, which a tool of the Responses API does not have. The request ends in status 500,
    a broken stream or a lost call.
- fault: vLLM
  models: [gemma-4-31b, granite-4.2, nemotron-3-nano, qwen3-coder-30b, qwen3.5, seed-oss, step-3.5]
  turns: ["null"]
  why: The template prints `None`, and the parser returns it as text. See the case `python-none-becomes-text`.
- fault: vLLM
  models: [seed-oss]
  turns: [array, nested]
  why: The template prints Python's lists and dictionaries, and the parser returns them as text. See `seed-oss-python-list`.
- fault: vLLM
  models: [gemma-4-31b, minicpm5, phi-4-mini]
  turns: [prose-and-call]
  reason: content is
  why: A plain reply drops the text beside a call, and a stream keeps it. See `gemma4-content-after-call`.
- fault: vLLM
  models: [ernie-4.5, llama-4-pythonic, olmo-3]
  turns: [prose-and-call]
  why: The parser finds a call only in a turn with no prose, so a plain reply loses the call or the prose.
- fault: vLLM
  models: [phi-4-mini]
  stream: [true]
  why: The parser's streaming method always returns nothing, so a stream has neither text nor calls.
- fault: vLLM
  models: [hunyuan-a13b]
  stream: [true]
  why: The streaming parser sends all that comes before the list's `[` as content, the opening tag included.
- fault: vLLM
  models: [granite-20b-fc, internlm2, step-3]
  turns: [no-arguments]
  stream: [true]
  why: A stream gives empty text for a call's arguments, and not `{}`.
- fault: vLLM
  models: [xlam-qwen]
  turns: [strings, nested]
  stream: [true]
  why: A stream loses arguments that are nested or have a key `name`. A plain reply has them.
- fault: vLLM
  models: [internlm2]
  turns: [two-calls]
  why: The parser raises an error on a second call, which the template writes.
- fault: vLLM
  models: [functiongemma, muse-glimmer]
  turns: [strings]
  reason: 75001 is not of type
  why: Text of digits comes back as a number, though the schema asks for text.
- fault: the template
  models: [functiongemma]
  turns: [booleans, "null", array, nested]
  reason: is not of type
  why: vLLM's example template writes every value as Python prints it, between the markers for text.
- fault: the template
  models: [functiongemma, olmo-3-think]
  reason: lacks a tool
  why: The template shows the model no tools, or in FunctionGemma's case only beside a system message.
- fault: the template
  models: [lfm2.5]
  turns: [code]
  why: The template puts quotes around text and escapes nothing, so a backslash in it is read as an escape.
- fault: vLLM
  models: [phi-4-mini]
  turns: [array, nested]
  stream: [false]
  why: The parser's pattern ends at the first `]`, so a call whose arguments hold a list is lost.
- fault: vLLM
  models: [olmo-3]
  stream: [true]
  reason: logs an error
  why: The stream is right, but the parser logs a traceback for deltas at which a call is not yet whole.
- fault: vLLM
  frontend: rust
  models: [seed-oss]
  turns: [array, nested]
  why: The template prints Python's lists and dictionaries, and the parser returns them as text. See `seed-oss-python-list`.
