"""The scripted backend: an official vLLM whose worker writes each request's script."""

from evalkit.core import Cell
from evalkit.core.paths import GIB
from evalkit.models.folder import SCRIPTED_CONTEXT, ensure_model_folder
from evalkit.models.profile import load_model
from evalkit.servers.backends.protocol import Needs
from evalkit.servers.serving.own_worker import OwnWorkerBackend, ServedModel


class Scripted(OwnWorkerBackend):
    name, token_source = "scripted", "scripted.ScriptedSource"
    evidence = (
        "An official vLLM server ran on a CPU, with a worker that writes a fixed script and obeys vLLM's own "
        "grammar mask. This shows what the server does if a model writes that text, not how often one does."
    )
    follows_scripts, spec_methods = True, ("scripted",)

    def needs(self, cell: Cell) -> Needs:
        return Needs(1, 2 * GIB)

    def model(self, cell: Cell) -> ServedModel:
        folder = ensure_model_folder(load_model(cell.model))
        return ServedModel(str(folder.path), SCRIPTED_CONTEXT, provenance=folder.origins)

    def planned_model(self, cell: Cell) -> ServedModel:
        return ServedModel("<tokenizer-and-config>", SCRIPTED_CONTEXT)


BACKEND = Scripted()
