"""What a model writes, worked out from its chat template."""
