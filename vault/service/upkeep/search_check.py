"""For `check` and `doctor`: does the search index match the records?"""

from vault.service.feature import Feature, Problem


class SearchCheck(Feature):
    def problems(self) -> list[Problem]:
        if not (count := self.vault.index.count_mismatches()):
            return []
        message = f"The search index disagrees with the records in {count:,} of its entries."
        return [Problem("stale_index", message, "Run `memvault check --repair`.")]
