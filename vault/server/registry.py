"""How a module declares socket methods, and what a method is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, get_type_hints

from vault.model.errors import VaultError
from vault.protocol import Internal, R, Result, Rpc
from vault.server.params import Params
from vault.service.access.admission import Handshake
from vault.service.assembly import OpenVault
from vault.service.caller import Caller
from vault.service.locking import LockableVault


@dataclass(frozen=True)
class Call:
    vault: OpenVault
    caller: Caller
    handshake: Handshake
    is_abandoned: Callable[[], bool]
    """Whether the client has hung up, which is how it cancels."""


@dataclass(frozen=True)
class Control:
    """What the owner's methods get that work while the vault is locked."""

    lockable: LockableVault[OpenVault]
    passphrase: str | None
    shut_down: Callable[[], None]


@dataclass(frozen=True)
class Method:
    handler: Callable[[Any, Any], Result]
    params: type[Params]
    owner_only: bool
    gate: str | None
    works_locked: bool
    internal: bool
    when_paused: Callable[[Call, Any, VaultError], None] | None = None


Handler = Callable[[Any, Any], R]
Register = Callable[[Handler[R]], Handler[R]]


@dataclass
class Api:
    """A set of socket methods.

    A handler takes `(call, params)`. The annotation of `params` says how to validate them.
    """

    methods: dict[str, Method] = field(default_factory=dict)
    load_whole: "Callable[[], Api] | None" = None
    """If these are only some of the methods: gives them all, once another is asked for."""

    def find(self, name: str) -> Method | None:
        if name not in self.methods and (load_whole := self.load_whole):
            self.methods, self.load_whole = load_whole().methods, None
        return self.methods.get(name)

    def for_anyone(self, name: Rpc[R]) -> Register[R]:
        return self._register(name, owner_only=False, gate=None, works_locked=False)

    def when_paused(self, name: str, notice: Callable[[Call, Any, VaultError], None]) -> None:
        """Have `notice` told of each call that is refused because the owner has paused memory."""
        self.methods[name] = replace(self.methods[name], when_paused=notice)

    def for_owner(self, name: Rpc[R], gate: str | None = None) -> Register[R]:
        """`gate` names the action, as in "Exporting", if it always needs the passphrase."""
        return self._register(name, owner_only=True, gate=gate, works_locked=False)

    def for_control(self, name: Rpc[R]) -> Register[R]:
        """For the owner, locked or not. The handler gets a `Control` in place of a `Call`."""
        return self._register(name, owner_only=True, gate=None, works_locked=True)

    @classmethod
    def joined(cls, parts: Iterable["Api"]) -> "Api":
        whole = cls()
        for part in parts:
            if twice := whole.methods.keys() & part.methods.keys():
                raise ValueError(f"methods defined twice: {sorted(twice)}")
            whole.methods |= part.methods
        return whole

    def _register(
        self, name: Rpc[R], *, owner_only: bool, gate: str | None, works_locked: bool
    ) -> Register[R]:
        def register(handler: Handler[R]) -> Handler[R]:
            params = get_type_hints(handler)["params"]
            internal = isinstance(name, Internal)
            self.methods[name] = Method(handler, params, owner_only, gate, works_locked, internal)
            return handler

        return register
