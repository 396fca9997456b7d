# Why a parser of the newest release has no profile, by the option that names it.
tool-call-parser:
  beam: Its format is in the checkpoint's own `response_template`, and no package carries one.
  cohere_command3: It needs the `cohere_melody` package, which vLLM does not install.
  cohere_command4: It needs the `cohere_melody` package, which vLLM does not install.
  ergo: It is newer than the packages that evalkit takes templates from.
  qwen4: It is newer than the packages that evalkit takes templates from.
reasoning-parser:
  beam: Its format is in the checkpoint's own `response_template`, and no package carries one.
  cohere_command3: It needs the `cohere_melody` package, which vLLM does not install.
  cohere_command4: It needs the `cohere_melody` package, which vLLM does not install.
  granite: Granite 3.2 reasons in sentences that its template asks for and never writes.
  holo2: No package carries the model's template, and it has no tool parser of its own.
  hunyuan_a13b: It looks for token ids of the real vocabulary, which a stand-in does not have.
  minicpmv: No package carries the model's template, and it has no tool parser of its own.
  minimax_m2_append_think: It leaves the reasoning in the content on purpose, so no turn comes back as written.
  ergo: It is newer than the packages that evalkit takes templates from.
  qwen4: It is newer than the packages that evalkit takes templates from.
