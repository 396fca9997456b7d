"""What runs vLLM's own model runner on a CPU."""
