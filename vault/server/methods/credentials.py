"""Credentials: the owner stores them and allows uses, and agents run those by name."""

import os
import re

from pydantic import Field

from memvault.types import CommandOutput
from vault.keys import commands
from vault.model.errors import VaultError
from vault.protocol import Items
from vault.protocol.authority import (
    SECRET_ALLOW,
    SECRET_DISALLOW,
    SECRET_LIST,
    SECRET_REMOVE,
    SECRET_RUN,
    SECRET_SET,
    SECRET_USE,
    Allowed,
    CredentialInfo,
    Disallowed,
    SecretRemoved,
    SecretSet,
)
from vault.server.methods.approvals import expiry, one_project
from vault.server.params import Label, Params, Text
from vault.server.registry import Api, Call
from vault.service.access.projects import require_project
from vault.service.authority import allowed_uses, credential_runs, credentials

API = Api()


class Credential(Params):
    name: Label


class Set(Credential):
    value: Text


class Remove(Credential):
    force: bool = False


class Use(Credential):
    use: Label | None = None


class Run(Credential):
    command: list[Text] = Field(min_length=1, max_length=1000)
    env: Label | None = None
    """The variable that carries the value. By default, the name in capitals."""
    folder: Text = os.path.abspath(os.sep)
    path: Text | None = None
    """The PATH in which the program is found and which it gets. By default, the daemon's."""
    timeout: float = Field(300, gt=0, le=3000)


class Allow(Run):
    agent: Label
    project: Text
    expires_at: Label
    use: Label | None = None
    timeout: float = Field(30, gt=0, le=300)


class Disallow(Use):
    agent: Label | None = None
    project: Text | None = None


@API.for_owner(SECRET_SET)
def set_secret(call: Call, params: Set) -> SecretSet:
    replaced = credentials.set_credential(call.vault, call.caller, params.name, params.value)
    return {"name": params.name, "replaced": replaced}


@API.for_owner(SECRET_LIST)
def list_secrets(call: Call, params: Params) -> Items[CredentialInfo]:
    return {"items": allowed_uses.list_credentials(call.vault)}


@API.for_owner(SECRET_REMOVE)
def remove_secret(call: Call, params: Remove) -> SecretRemoved:
    gone = credentials.remove_credential(call.vault, call.caller, params.name, force=params.force)
    return {"name": params.name, "value_removed": gone}


@API.for_owner(SECRET_ALLOW, gate="Allowing the use of a credential")
def allow(call: Call, params: Allow) -> Allowed:
    use = allowed_uses.AllowedUse(
        credential=params.name,
        label=params.use or "",
        agent=params.agent,
        command=_command(params),
        expires_at=expiry(call, params.expires_at),
        project=one_project(call, params.project),
    )
    return allowed_uses.allow(call.vault, call.caller, use)


@API.for_owner(SECRET_DISALLOW)
def disallow(call: Call, params: Disallow) -> Disallowed:
    project = None if params.project is None else require_project(call.vault, params.project)
    removed = allowed_uses.disallow(
        call.vault, call.caller, params.name, params.use, params.agent, project
    )
    return {"name": params.name, "removed": removed}


@API.for_owner(SECRET_RUN, gate="Running a command with a credential")
def run(call: Call, params: Run) -> CommandOutput:
    return credential_runs.run_as_owner(
        call.vault, call.caller, params.name, _command(params), call.is_abandoned
    )


@API.for_anyone(SECRET_USE)
def use(call: Call, params: Use) -> CommandOutput:
    return credential_runs.use_credential(
        call.vault, call.caller, params.name, params.use, call.is_abandoned
    )


def _audit_paused_use(call: Call, params: Use, refusal: VaultError) -> None:
    credential_runs.audit_refusal(call.vault, call.caller, params.name, refusal)


API.when_paused("secret.use", _audit_paused_use)


def _command(params: Run) -> commands.Command:
    variable = params.env or re.sub(r"\W|^(?=\d)", "_", params.name, flags=re.ASCII).upper()
    search_path = params.path or os.environ.get("PATH", os.defpath)
    return commands.prepare(params.command, variable, params.folder, search_path, params.timeout)
