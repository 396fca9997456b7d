"""From a cell to a running vLLM: builds and patches, processes, backends, and the worker inside the server."""
