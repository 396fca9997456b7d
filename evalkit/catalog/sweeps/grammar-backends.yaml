title: The JSON Schema Test Suite on xgrammar and on guidance
cases: [suite:json-schema]
builds: [latest]
options:
  - {structured-outputs-config: {backend: xgrammar}}
  - {structured-outputs-config: {backend: guidance}}
limit: 400
concurrency: 32
