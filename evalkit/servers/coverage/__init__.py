"""Which branches of vLLM's code a request takes, and which differ between two builds."""
