"""Code that runs inside the vLLM under test, where it is the package `evalkit_worker`.

It imports nothing else of evalkit, and uses only what every vLLM environment has.
"""
