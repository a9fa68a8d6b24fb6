"""The socket's methods by name, and what each returns: one module for each area.

A handler is registered under one of these names, and the owner's client calls it by the same
object. So mypy checks a result's fields where it is built and wherever it is read. These modules
hold only types, and import nothing but `memvault.types`, the model and each other.
"""

from collections.abc import Mapping
from typing import Generic, TypedDict, TypeVar

Result = Mapping[str, object]
R = TypeVar("R", bound=Result, covariant=True)
T = TypeVar("T")


class Rpc(str, Generic[R]):
    """The name of a public method that returns an `R`. Once released, its fields stay."""


class Internal(Rpc[R]):
    """A method for this version's own CLI and TUI. It is undocumented, and may change or go."""


class Items(TypedDict, Generic[T]):
    items: list[T]
