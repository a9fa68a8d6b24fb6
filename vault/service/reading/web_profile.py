"""The profile that the owner pastes into an assistant that cannot reach the vault."""

from vault.model.record import Record
from vault.model.scope import Viewer
from vault.model.trust import precedence
from vault.service.vault import Vault
from vault.store.reader import UNEXPIRED

# No agent can have this name, so nothing counts as its own: no sensitive or isolated record,
# and no other assistant's persona. With no project, it sees global records alone.
_STRANGER = Viewer(agent="(web)")


def web_profile(vault: Vault) -> list[Record]:
    with vault.reading(_STRANGER) as visible:
        records = visible.where(
            f"(shelf = 'profile' OR (shelf = 'rules' AND confirmed)) AND {UNEXPIRED}"
        )
    return sorted(
        records, key=lambda each: (each.layer == "policy", precedence(each)), reverse=True
    )
