title: A greedy reply must not depend on how the engine schedules it
notes: The first cell has every condition off. Each further one turns one on, and the last turns on all.
builds: latest
backends: runner
cases: [../cases/runner/invariance]
options:
  - &off {async-scheduling: false, enable-prefix-caching: false, max-num-seqs: 1}
  - {<<: *off, async-scheduling: true}
  - {<<: *off, enable-prefix-caching: true}
  - {<<: *off, long-prefill-token-threshold: 7}
  - {<<: *off, max-num-seqs: 16}
  # Three prompts fit into so few blocks, and three replies do not.
  - {<<: *off, max-num-seqs: 16, max-model-len: 112, num-gpu-blocks-override: 10}
include:
  - spec: 3
    options:
      - *off
      - {long-prefill-token-threshold: 7, max-model-len: 112, num-gpu-blocks-override: 10}
