"""A form that stays open, with everything typed into it, until the vault has accepted it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Button, Input, Static

from tui.dialogs.base import Dialog, buttons
from tui.dialogs.controls import Choice, Entered, Paragraphs, PathSuggester, Tick
from tui.dialogs.picker import Option
from tui.display import BAD, MUTED, line, plain
from tui.failure import from_os_error
from tui.link import Declined, in_background
from vault.model.errors import VaultError
from vault.model.text import printable

T = TypeVar("T")
Values = dict[str, Any]


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: Literal["text", "path", "secret", "paragraphs", "choice", "tick"] = "text"
    value: Any = ""
    hint: str = ""
    """What an empty field shows, or the words beside a tick."""
    options: Sequence[Option[str]] = ()
    required: bool = False
    repeats: str | None = None
    """Required only once the field of this name is filled in."""


def choice(name: str, label: str, names: Sequence[str], value: str = "", none: str = "") -> Field:
    """With `none`, the first option has that label and the empty string as its value."""
    options = [Option("", none)] if none else []
    return Field(name, label, "choice", value, options=options + [Option(n, n) for n in names])


def tick(name: str, words: str, value: bool = False, label: str = "") -> Field:
    return Field(name, label, "tick", value, words)


def repeated(values: Values, name: str = "passphrase") -> str:
    """The value of a field, once the field `again` has been seen to match it."""
    if values[name] != values["again"]:
        raise VaultError("invalid", "The two passphrases differ. Type them again.")
    return str(values[name])


class Form(Dialog[T]):
    """`submit` does the work and gives the dialog's result. What it refuses is shown in place."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next", "Next field"),
        Binding("up", "app.focus_previous", "Previous field"),
    ]

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        submit: Callable[[Values], Awaitable[T]],
        intro: Content | str = "",
        accept: str = "Save",
        cancel: str | None = "Cancel",
    ) -> None:
        keys = [("enter", accept.lower()), *([("esc", cancel.lower())] if cancel else [])]
        if any(each.kind == "tick" for each in fields):
            keys.insert(0, ("space", "tick"))
        elif any(each.kind == "choice" for each in fields):
            keys.insert(0, ("←→", "choose"))
        if any(field.kind == "path" for field in fields):
            keys.insert(0, ("→", "complete"))
        super().__init__(title, *keys)
        self._fields = fields
        self._controls = [_control(each) for each in fields]
        self._submit = submit
        self._intro = intro if isinstance(intro, Content) else plain(intro)
        self._can_cancel = cancel is not None
        self._buttons = buttons(accept, cancel)
        self._outcome = Static(id="outcome")
        self._is_busy = False

    def compose_body(self) -> ComposeResult:
        widest = max(len(each.label) for each in self._fields)
        with VerticalScroll(id="fields", can_focus=False):
            if self._intro:
                yield Static(self._intro, id="intro")
            for field, control in zip(self._fields, self._controls, strict=True):
                label = Static(line(field.label), classes="label")
                label.styles.width = widest and widest + 2
                yield Horizontal(label, control, classes="field")
        yield self._outcome
        yield self._buttons

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id == "accept":
            self._go_on()
        else:
            self.action_cancel()

    def action_cancel(self) -> None:
        if self._can_cancel and not self._is_busy:  # Closing then would hide the outcome.
            super().action_cancel()

    @on(Entered)
    @on(Input.Submitted)
    def _go_on(self) -> None:
        values = self._values()
        for field, control in zip(self._fields, self._controls, strict=True):
            if (field.required or values.get(field.repeats or "")) and not control.value:
                if control.has_focus or isinstance(self.focused, Button):
                    name = field.hint if field.kind == "tick" else field.label
                    self._outcome.update(plain(f"“{name}” is needed first.", BAD))
                control.focus()
                return
        if not self._is_busy:
            self._is_busy = True
            self._outcome.update(plain("Working…", MUTED))
            in_background(self, self._send)

    async def _send(self) -> None:
        try:
            self.finish(await self._submit(self._values()))
        except Declined:
            self._outcome.update("")
        except VaultError as error:
            self._refuse(error)
        except OSError as error:
            self._refuse(from_os_error(error))
        finally:
            self._is_busy = False

    def _values(self) -> Values:
        """A text left as it was comes back as it went in, not as it was spelled out to be shown."""
        values = {}
        for field, control in zip(self._fields, self._controls, strict=True):
            is_untouched = isinstance(field.value, str) and control.value == printable(field.value)
            values[field.name] = field.value if is_untouched else control.value
        return values

    def _refuse(self, error: VaultError) -> None:
        self._outcome.update(plain(error.message, BAD))
        if error.reason == "wrong_passphrase" and isinstance(self.focused, Input):
            self.focused.select_all()


def _control(field: Field) -> Input | Paragraphs | Choice | Tick:
    if field.kind == "tick":
        return Tick(field.hint, bool(field.value))
    if field.kind == "choice":
        return Choice(field.label, field.options, field.value)
    if field.kind == "paragraphs":
        return Paragraphs(printable(field.value), field.hint)
    is_secret = field.kind == "secret"
    suggester = PathSuggester() if field.kind == "path" else None
    return Input(
        printable(field.value),
        printable(field.hint),
        password=is_secret,
        suggester=suggester,
        compact=True,
    )
