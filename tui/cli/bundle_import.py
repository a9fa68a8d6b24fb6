"""What `memvault import` shows and asks when it is given a bundle."""

import os
from pathlib import Path

from sync.backup.restoring import recovery_key
from sync.bundle import envelope, importing
from sync.bundle.reading import open_bundle
from sync.bundle.wording import describe_bundle, describe_import
from tui.cli import new_vault
from tui.cli.framework import Json, ask_secret, emit, owner, require_consent, tell
from tui.cli.stages import showing_stages
from vault.home import Home
from vault.model.errors import VaultError
from vault.protocol.daemon import UNLOCK

_AS_PROPOSALS = (
    "Its records came in as proposals, and nothing is confirmed. If the bundle is yours, add --own."
)


def import_bundle(
    source: Path | bytes,
    *,
    own: bool,
    yes: bool,
    dry_run: bool,
    project: str | None,
    identity: Path | None = None,
    key: envelope.Key | None = None,
) -> None:
    importing.check_options(own=own, project=project)
    home = Home()
    if not own:
        _require_vault(home)
    key = key or _key(source, identity)
    with showing_stages() as on_progress:
        bundle = open_bundle(source, key, on_progress, own=own)
    tell(describe_bundle(bundle))

    created: Json = {}
    passphrase = None
    if not home.has_vault:
        if dry_run:
            preview = importing.preview_for_new_vault(bundle)
            return emit(preview, f"It would create a vault. {describe_import(preview)}")
        require_consent(f"Create a vault in {home.folder}, and restore the bundle into it?", yes)
        created["recovery_code"], passphrase = new_vault.create_to_restore(home)
        yes = True
    with owner() as client:
        if passphrase is not None:
            client.passphrase = passphrase
            client.call(UNLOCK, passphrase=passphrase)

        def run(*, dry_run: bool) -> Json:
            with showing_stages() as on_progress:
                return importing.import_bundle(
                    client,
                    bundle,
                    own=own,
                    project=project,
                    dry_run=dry_run,
                    on_progress=on_progress,
                )

        if not (yes or dry_run):
            tell(describe_import(run(dry_run=True)))
            trust = "as your own, with its confirmations and erasures" if own else "as proposals"
            require_consent(f"Import it {trust}?", yes=False)
        result = run(dry_run=dry_run)
    for line in result["out_of_reach"]:
        tell(line)
    if result["added"] and not (own or dry_run):
        tell(_AS_PROPOSALS)
    return emit({**result, **created}, describe_import(result))


def _require_vault(home: Home) -> None:
    if not home.has_vault:
        raise VaultError(
            "invalid",
            f"There is no vault in {home.folder}. To restore your own bundle into a new one, add "
            "--own. Otherwise run `memvault init` first.",
            "no_vault",
        )


def _key(source: Path | bytes, identity: Path | None) -> envelope.Key:
    if envelope.needs_passphrase(source):
        return envelope.Key(
            passphrase=ask_secret("Bundle passphrase", envelope.PASSPHRASE_VARIABLE)
        )
    if identity is None:
        typed = ask_secret("Recovery code, or secret key (AGE-SECRET-KEY-…)")
        if typed and not typed.lstrip().startswith("AGE-"):
            return recovery_key(typed)
        return envelope.Key(identity=typed)
    return envelope.Key.from_file(Path(os.path.expanduser(identity)))
