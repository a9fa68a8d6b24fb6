"""Merging has no socket methods of its own, but takes part in every transaction."""

from sync.state.upkeep import MergeUpkeep
from vault.server.registry import Api

API = Api(features=[MergeUpkeep])
