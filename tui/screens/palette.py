"""The command palette: every key that applies now, by name, this screen's own first."""

from collections.abc import Iterator
from functools import partial

from textual import actions
from textual.command import DiscoveryHit, Hit, Hits, Provider

from tui.screens.help import explained
from tui.screens.main import SECTIONS, MainScreen


class Commands(Provider):
    async def discover(self) -> Hits:
        for each in self._available():
            yield each

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for each in self._available():
            if score := matcher.match(name := str(each.display)):
                yield Hit(score, matcher.highlight(name), each.command, help=each.help)

    def _available(self) -> Iterator[DiscoveryHit]:
        main = self.screen
        if not isinstance(main, MainScreen):
            return
        for node, group in ((main.section, main.section.TITLE), (main, "memvault")):
            for binding in explained(node):
                _, action, parameters = actions.parse(binding.action)
                if node.check_action(action, parameters):
                    run = partial(self.app.run_action, binding.action, node)
                    help = f"{binding.tooltip} ({self.app.get_key_display(binding)})"
                    yield DiscoveryHit(f"{group}: {binding.description}", run, help=help)
        for number, section in enumerate(SECTIONS):
            help = f"{section.HELP.split('.')[0]} ({number + 1})"
            go = partial(main.action_open_section, number)
            yield DiscoveryHit(f"Go to {section.TITLE}", go, help=help)
