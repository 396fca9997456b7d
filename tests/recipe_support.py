"""Recipes as vLLM's source has them."""

import json

HERMES = ["--enable-auto-tool-choice", "--tool-call-parser", "hermes"]


def write_recipe(root, name, model=None, features=None, **keys):
    features = {"tool_calling": {"args": HERMES}} | (features or {})
    file = root / "recipes/models" / f"{name}.yaml"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"model": {"model_id": name} | (model or {}), "features": features} | keys))
    return file
