id: deepseek-v32-render-kept-messages
title: Render only the messages that DeepSeek V3.2's encoder keeps
assisted: true
variants:
  - {versions: ">=0.36", diff: deepseek-v32-render-kept-messages/from-0.36.diff}
mends: [deepseek-v3.2-developer-message]
