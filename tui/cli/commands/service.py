"""`service`: run the daemon from login, by the system's own service manager."""

import subprocess
from typing import Annotated

import typer

from memvault.system import shell
from memvault.system.login import service_for
from tui.cli.framework import command, emit, group
from vault.files import write_atomically
from vault.home import Home
from vault.model.errors import VaultError


def register(app: typer.Typer) -> None:
    service = group(app, "service", "The vault", "Run the daemon from login, so that sync goes on.")
    command(service, "install")(install)
    command(service, "uninstall")(uninstall)


def install(
    tcp: Annotated[
        int | None, typer.Option(metavar="PORT", min=1, max=65535, help="Also listen on 127.0.0.1.")
    ] = None,
) -> None:
    """Write the systemd user unit, launchd agent or scheduled task, and enable it."""
    home = Home()
    home.require_vault()
    service = service_for(home, tcp)
    service.file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(service.file, service.content, 0o644)
    enabled = _run_all(service.enable)
    commands = " && ".join(map(shell.join, service.enable))
    emit(
        {"file": str(service.file), "enabled": enabled},
        f"Wrote {service.file}. "
        + (
            "The daemon starts at your next login."
            if enabled
            else f"It is not enabled: no service manager answered. Once one does, run: {commands}"
        ),
    )


def uninstall() -> None:
    """Disable and remove it. Clients still start the daemon when they need it."""
    if (file := remove_service(Home())) is None:
        raise VaultError("not_found", "No service is installed for this vault.")
    emit({"file": file}, f"Removed {file}.")


def remove_service(home: Home) -> str | None:
    """Returns its file, if there was one."""
    service = service_for(home)
    if not service.file.exists():
        return None
    _run_all(service.disable)
    service.file.unlink()
    return str(service.file)


def _run_all(commands: list[list[str]]) -> bool:
    try:
        for each in commands:
            subprocess.run(each, check=True, capture_output=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        return False
    return True
