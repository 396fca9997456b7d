"""Checks that vLLM's sampler did what the request asked."""
