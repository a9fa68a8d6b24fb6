"""Among records that say nearly the same thing, the one with the better standing comes first.

Relevance cannot tell "Stand-up is at 09:00" from "Stand-up is now at 10:30", and tends to favour
the shorter, older one.
"""

import numpy as np

from vault.model.record import LAYER_OF, LIVE_STATUSES
from vault.recall.contents.catalog import Catalog, Numbers
from vault.recall.search.matching import Probe
from vault.recall.search.ranking import Ranked

_SCORE_MARGIN = 2.5
_ALIKE = 0.48
"""The least similarity between two rivals."""


def apply_precedence(ranked: Ranked, catalog: Catalog, probe: Probe | None, limit: int) -> Numbers:
    """The positions in `ranked` of the first `limit` results.

    Rivals hold the same words of the query and score nearly alike. They trade places among
    themselves, so nothing else moves. Episodes alone are history, and not rivals.
    """
    numbers = ranked.numbers
    order = np.arange(len(numbers))
    facets = [catalog.known_facets.values[i - 1] for i in catalog.facets[numbers].tolist()]
    is_state = np.array([LAYER_OF[each.kind] != "episode" for each in facets], bool)
    if not is_state.any():
        return order[:limit]

    def standing(position: int) -> tuple[int, ...]:
        each, number = facets[position], int(numbers[position])
        if not is_state[position]:
            return (each.status in LIVE_STATUSES, False, False, False, -position)
        return (
            each.status in LIVE_STATUSES and not each.held and not each.hidden,
            each.confirmed,
            each.origin in ("owner", "user_stated"),
            True,
            each.project is not None,
            catalog.occurred_at.item(number),
            number,
        )

    meanings = probe.index.leading(numbers) if probe else None
    lengths = catalog.length[numbers] + 3
    unplaced = np.ones(len(numbers), bool)
    for leader in range(min(limit, len(numbers))):
        if not unplaced[leader]:
            continue
        rivals = unplaced & (ranked.scores >= ranked.scores[leader] - _SCORE_MARGIN)
        rivals &= ranked.circumstances == ranked.circumstances[leader]
        rivals &= np.abs(ranked.overlap - ranked.overlap[leader]) < 0.01
        unjudged = np.isnan(ranked.similarity + ranked.similarity[leader])
        proportion = lengths / lengths[leader]
        alike = unjudged & (ranked.overlap > 0) & (np.maximum(proportion, 1 / proportion) <= 4)
        if probe and meanings is not None:
            # The fewer of the query's words they hold, the more a gap in meaning says.
            gap = np.abs(ranked.similarity - ranked.similarity[leader])
            alike |= (gap <= 0.04 + 0.2 * ranked.overlap[leader] ** 2) & (
                meanings @ meanings[leader] >= probe.baseline + _ALIKE * (1 - probe.baseline)
            )
        rivals &= alike
        rivals[leader] = True
        if (rivals & is_state).any():
            places = np.flatnonzero(rivals)
            order[places] = sorted(places.tolist(), key=standing, reverse=True)
            unplaced[places] = False
        unplaced[leader] = False
    return order[:limit]
