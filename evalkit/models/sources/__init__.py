"""Profiles from what users have: a Hugging Face name, a model's folder, or a `vllm serve` line."""
