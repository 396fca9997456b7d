title: The four founding faults with drafts and async scheduling on, each with its fix off and on
notes: The last two were reported on releases before 0.23, which is the oldest that the runner backend serves.
backends: runner
spec: 7
include:
  - {cases: schema-with-tools, builds: 0.32.0, patches: [[], [schema-only-on-auto]]}
  - {cases: completions-grammar, builds: 0.32.0, patches: [[], [completions-skip-gate]]}
  - {cases: harmony-structural-tag, builds: 0.32.0, patches: [[], [structural-tag-skip-gate]]}
  - {cases: tool-call-in-reasoning, builds: 0.23.0, patches: [[], [promote-calls-from-reasoning]]}
