"""What users ask for. Each job chooses what to run, and what to ask of the analysis."""
