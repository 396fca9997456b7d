title: How often Granite 4.0 350M calls rightly and fits a schema, on an old release and the newest
notes: The splits are those with short schemas, which a CPU reads quickly.
cases: ["suite:bfcl/simple,multiple,parallel,parallel_multiple,irrelevance", "suite:jsonschemabench/Github_trivial,Github_easy,Glaiveai2K"]
builds: [0.19.0, latest]
models: [granite-4.0-350m]
backends: [cpu]
options: {override-generation-config: {max_new_tokens: 256}}
limit: 60
concurrency: 12
timeout: 1800
