"""What an import would add, with the offer to mark it all private."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType

from tui.dialogs.messages import Question
from tui.widgets.blocks import Block, gap, paragraph


class ImportPreview(Question):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("p", "make_private", "Private")]

    def __init__(self, findings: Sequence[Block], *, is_private: bool) -> None:
        offer = paragraph("Press p to import it as private: most agents will not see it.")
        super().__init__(
            "Import this?", findings if is_private else [offer, gap, *findings], "Import"
        )
        self.is_private = is_private

    def action_make_private(self) -> None:
        self.is_private = True
        self.finish(True)
