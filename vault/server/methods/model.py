"""Which embedding model the vault searches with."""

from vault.protocol.daemon import MODEL_STATUS, MODEL_USE, ModelStatus
from vault.recall import models
from vault.server.params import Params, Text
from vault.server.registry import Api, Call
from vault.service.configure import change_settings

API = Api()


class ModelChoice(Params):
    name: Text


@API.for_owner(MODEL_STATUS)
def model_status(call: Call, params: Params) -> ModelStatus:
    index = call.vault.index.status()
    return {
        "name": call.vault.settings.model,
        "available": index["model"] is not None,
        "pending": index["pending"],
        "notice": index["notice"],
        "cache": str(models.cache_folder()),
    }


@API.for_owner(MODEL_USE)
def use_model(call: Call, params: ModelChoice) -> ModelStatus:
    """The model must be on disk. It is kept only if it loads."""
    vault, name = call.vault, models.full_name(params.name)
    with vault.index.trying_model(name):
        change_settings(vault, call.caller, model=name)
    return model_status(call, params)
