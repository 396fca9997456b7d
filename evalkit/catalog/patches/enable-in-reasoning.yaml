id: enable-in-reasoning
title: Apply every grammar from the first token, reasoning included
options:
  structured-outputs-config: {enable_in_reasoning: true}
mends: [harmony-structural-tag]
