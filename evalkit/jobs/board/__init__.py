"""The release board: each of vLLM's own recipes, on one build, beside the release before."""
