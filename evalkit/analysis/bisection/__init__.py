"""The search across builds."""
