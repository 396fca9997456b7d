title: The faults of vLLM's sampler and scheduler, on each release that the runner backend serves
builds: 0.23.x..latest
backends: runner
cases: [../cases/runner/faults, ../cases/runner/not-reproduced]
