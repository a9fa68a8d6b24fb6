"""The steps of `setup`. Each does only what is missing, and may fail without ending the others."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NotRequired, TypedDict

from rich.filesize import decimal

from sync.importers import run
from sync.importers.discover import Place, discover
from tui.backup_wording import HOW_BACKUPS_GO, SUGGESTED_FOLDER, made
from tui.cli import import_dialogue, new_vault
from tui.cli.commands.backup import start_backups
from tui.cli.framework import ask_text, ask_yes_no, has_terminal, owner, tell
from tui.cli.model_download import try_fetch_model
from tui.failure import from_os_error
from vault.agents import connect
from vault.agents.config.clients import client_name, find_client
from vault.agents.connect import Plan
from vault.home import Home
from vault.model.complaints import did_you_mean
from vault.model.errors import VaultError
from vault.model.text import count_of
from vault.protocol.access import AGENT_LIST
from vault.protocol.daemon import STATUS, UNLOCK
from vault.server.owner_client import OwnerClient

_HAVE_ONE = (
    "This makes a new vault. If you have one elsewhere, press Ctrl-C, and first run `memvault "
    "backup restore FILE` or `memvault sync join DIR`.\n"
)
_RULES = ("instructions", "memories")
_FOLLOWED = ("Claude Code", "Codex")


@dataclass(frozen=True, kw_only=True)
class Wishes:
    yes: bool
    clients: list[str]
    capture: bool | None
    imports: str | None
    backup: str | None
    no_backup: bool
    no_keyring: bool
    no_model: bool

    @property
    def may_ask(self) -> bool:
        return not self.yes and has_terminal()


class Outcome(TypedDict):
    home: str
    created: bool
    recovery_code: NotRequired[str]
    clients: list[str]
    """All that are connected now."""
    changed: list[str]
    """The clients whose files this run wrote."""
    imported: int
    backup_folder: str | None
    notes: list[str]
    """What is left for the owner to do."""
    problems: list[str]


def set_up(wishes: Wishes) -> Outcome:
    home = Home()
    _check(wishes, home)
    outcome: Outcome = {
        "home": str(home.folder),
        "created": not home.has_vault,
        "clients": [],
        "changed": [],
        "imported": 0,
        "backup_folder": None,
        "notes": [],
        "problems": [],
    }
    passphrase = None
    if outcome["created"]:
        if wishes.may_ask:
            tell(_HAVE_ONE)
        code, passphrase = new_vault.create(home, no_keyring=wishes.no_keyring)
        outcome["recovery_code"] = code
        tell(f"\n{new_vault.announcement(home, code)}\n")  # At once: a later step may fail.
        if wishes.may_ask:
            ask_text("Press Enter when you have written it down")
    if not wishes.no_model:
        try_fetch_model()
    with owner() as client:
        if passphrase is not None:
            client.passphrase = passphrase
            client.call(UNLOCK, passphrase=passphrase)
        for step in (_connect_clients, _bring_in, _back_up):
            with _noting_failure(outcome):
                step(client, wishes, outcome)
        status = client.call(STATUS)
    outcome["clients"] = [each.name for each in connect.list_clients(home) if each.connected]
    outcome["backup_folder"] = status.get("backup_folder")
    if not status["has_keyring"]:
        outcome["notes"].append(
            "The OS keyring does not hold the key, so run `memvault unlock` after each restart. "
            "`memvault key keyring --on` changes that."
        )
    return outcome


def summary(outcome: Outcome) -> str:
    titles = [client.title for client in map(find_client, outcome["clients"]) if client]
    lines = [
        "",
        f"Vault     {outcome['home']}",
        f"Clients   {', '.join(titles) or 'none; `memvault connect` lists them'}",
        f"Backups   {outcome['backup_folder'] or 'off; `memvault backup set DIR` starts them'}",
        *([f"Imported  {count_of(outcome['imported'], 'record')}"] if outcome["imported"] else []),
        "",
        *outcome["notes"],
        *(f"Not done: {problem}" for problem in outcome["problems"]),
    ]
    if outcome["problems"]:
        lines.append("Mend that, and run `memvault setup` again.")
    if outcome["changed"]:
        lines.append("Restart those clients. What you tell one then reaches the others.")
    return "\n".join([*lines, "`memvault` shows what they remember."])


def _check(wishes: Wishes, home: Home) -> None:
    if wishes.no_backup and wishes.backup is not None:
        raise VaultError("invalid", "Give only one of --backup and --no-backup.", "usage")
    for name in wishes.clients:
        if find_client(client_name(name)) is None:
            hint = did_you_mean(name, (each.name for each in connect.list_clients(home)))
            message = f"Nothing was done: memvault knows no client {name!r}.{hint}"
            raise VaultError("invalid", f"{message} `memvault connect` lists them.", "usage")


@contextmanager
def _noting_failure(outcome: Outcome, about: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        outcome["problems"].append(about + from_os_error(error).message)
    except VaultError as error:
        if error.code in ("locked", "unauthenticated") or error.reason == "passphrase_required":
            raise  # No later step would get further.
        if error.reason != "declined":
            outcome["problems"].append(about + error.message)


def _connect_clients(client: OwnerClient, wishes: Wishes, outcome: Outcome) -> None:
    plans = _plans(client, wishes, outcome)
    if not plans:
        return
    if not (wishes.may_ask or wishes.yes or wishes.clients):
        titles = ", ".join(plan.title for plan in plans)
        outcome["notes"].append(f"Found {titles}. `memvault setup --yes` connects them.")
        return
    tell("\nThese clients get memvault's entries. The rest of each file stays as it is.")
    for plan in plans:
        files = dict.fromkeys(change.path for change in plan.changes)
        tell(f"  {plan.title}: {', '.join(map(_short, files))}")
    notice = max(plans, key=lambda plan: plan.has_hooks).capture_notice(wishes.capture is None)
    tell(notice)
    if wishes.may_ask and not ask_yes_no(f"Connect {'them all' if plans[1:] else 'it'}?", True):
        plans = [plan for plan in plans if plans[1:] and ask_yes_no(f"Connect {plan.title}?")]
    for plan in plans:
        with _noting_failure(outcome, f"{plan.title}: "):
            connect.connect(client, plan.client, capture=wishes.capture)
            outcome["changed"].append(plan.client)
            outcome["notes"] += [
                note if plan.title in note else f"{plan.title}: {note}" for note in plan.notes
            ]


def _plans(client: OwnerClient, wishes: Wishes, outcome: Outcome) -> list[Plan]:
    """For the clients that lack something."""
    states = connect.list_clients(client.home)
    agents = {each["name"]: each for each in client.call(AGENT_LIST)["items"]}
    named = set(map(client_name, wishes.clients))
    plans = []
    for state in (it for it in states if (it.name in named if named else it.installed)):
        agent, by_hand = agents.get(state.name), f"`memvault connect {state.name}`"
        with _noting_failure(outcome, f"{state.title}: "):
            plan = connect.preview(state.name, client.home)
            was_dropped = agent and agent["revoked"] and any(it.connected for it in states)
            if was_dropped and not named:
                outcome["notes"].append(f"You disconnected {state.title}. {by_hand} undoes that.")
            elif connect.uses_another_vault(state.name, client.home) and not named:
                outcome["notes"].append(f"{state.title} uses another vault. {by_hand} moves it.")
            elif plan.snippet is not None:
                if agent is None:
                    outcome["notes"].append(f"For {state.title}, paste what {by_hand} prints.")
            elif plan.changes or not state.connected or wishes.capture is not None:
                plans.append(plan)
    return plans


def _bring_in(client: OwnerClient, wishes: Wishes, outcome: Outcome) -> None:
    places = [it for it in discover(Path.home(), os.environ) if it.product != "Downloads"]
    rules = [place for place in places if place.holds in _RULES]
    history = [place for place in places if place not in rules]
    if places and wishes.imports is None and not wishes.may_ask:
        outcome["notes"].append("`memvault import --discover` brings in what your clients know.")
    offers = (
        (rules, "rule files and notes", wishes.imports in ("rules", "all")),
        (history, "past conversations and other memories", wishes.imports == "all"),
    )
    for found, what, is_named in offers:
        # Nothing is opened before the owner has agreed.
        if found and (is_named or (_may_offer(wishes) and _wants(found, what, found is rules))):
            paths = [path for place in found for path in place.paths]
            with _noting_failure(outcome):
                report = import_dialogue.import_into(client, paths, run.Options(), yes=is_named)
                import_dialogue.print_report(report, done=True, stderr=True)
                outcome["imported"] += report.added
    writers = [it.product for it in rules if it.holds == "memories" and it.product in _FOLLOWED]
    could_follow = writers and _may_offer(wishes) and not client.call(STATUS).get("following")
    if could_follow and ask_yes_no(f"Keep taking in the new notes of {' and '.join(writers)}?"):
        outcome["problems"] += import_dialogue.follow(client, True)["problems"]


def _may_offer(wishes: Wishes) -> bool:
    return wishes.may_ask and wishes.imports is None


def _wants(places: list[Place], what: str, default: bool) -> bool:
    tell(f"\nFound {what}:")
    for place in places:
        size = f"{count_of(place.files, 'file')}, {decimal(place.size)}"
        tell(f"  {place.product}: {place.holds} ({size})")
    return ask_yes_no("See what importing them would add?", default)


def _back_up(client: OwnerClient, wishes: Wishes, outcome: Outcome) -> None:
    folder = wishes.backup
    if wishes.no_backup or (folder is None and client.call(STATUS).get("backup_folder")):
        return
    if folder is None and wishes.may_ask:
        tell("\nBackups are encrypted. They are safest on another disk, or in a cloud's folder.")
        if ask_yes_no("Back up every day?", True):
            _ask_for_folder(client)
    elif folder is not None or wishes.yes:
        _start(client, SUGGESTED_FOLDER if folder is None else folder)


def _ask_for_folder(client: OwnerClient) -> None:
    while True:
        typed = ask_text("In which folder?", SUGGESTED_FOLDER)
        if typed.lower() in ("n", "no"):
            return None
        try:
            return _start(client, SUGGESTED_FOLDER if typed.lower() in ("y", "yes") else typed)
        except VaultError as error:
            if error.code != "invalid":
                raise
            tell(f"{error.message} Or answer n for no backups.")


def _start(client: OwnerClient, folder: str) -> None:
    tell(f"{made(start_backups(client, folder)['items'][0])}\n{HOW_BACKUPS_GO}")


def _short(path: str) -> str:
    return path.replace(f"{Path.home()}{os.sep}", f"~{os.sep}", 1)
