"""`service`: run the daemon from login, as a systemd user unit or a launchd agent."""

import hashlib
import os
import plistlib
import subprocess
import sys
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from tui.cli.framework import command, emit, group
from vault.files import write_atomically
from vault.home import Home
from vault.model.errors import VaultError


class Service(NamedTuple):
    file: Path
    content: bytes
    enable: list[list[str]]
    disable: list[list[str]]


def register(app: typer.Typer) -> None:
    service = group(app, "service", "The vault", "Run the daemon from login, so that sync goes on.")
    command(service, "install")(install)
    command(service, "uninstall")(uninstall)


def install(
    tcp: Annotated[
        int | None, typer.Option(metavar="PORT", min=1, max=65535, help="Also listen on 127.0.0.1.")
    ] = None,
) -> None:
    """Write the systemd user unit or launchd agent, and enable it."""
    home = Home()
    home.require_vault()
    service = service_for(home, sys.platform, tcp)
    service.file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(service.file, service.content, 0o644)
    enabled = _run_all(service.enable)
    commands = " && ".join(" ".join(each) for each in service.enable)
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
    service = service_for(Home(), sys.platform, None)
    if not service.file.exists():
        raise VaultError("not_found", "No service is installed for this vault.")
    _run_all(service.disable)
    service.file.unlink()
    emit({"file": str(service.file)}, f"Removed {service.file}.")


def service_for(home: Home, platform: str, tcp: int | None) -> Service:
    digest = hashlib.sha256(os.fsencode(home.folder)).hexdigest()[:8]
    name = "memvault" if home.is_default else f"memvault-{digest}"
    program = [sys.executable, "-P", "-m", "tui.serve", "--home", str(home.folder)]
    program += [] if tcp is None else ["--tcp", str(tcp)]
    return _launchd_agent(name, program) if platform == "darwin" else _systemd_unit(name, program)


def _systemd_unit(name: str, program: list[str]) -> Service:
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    content = f"""[Unit]
Description=memvault, the encrypted memory for AI agents
StartLimitBurst=3

[Service]
ExecStart={" ".join(map(_systemd_word, program))}
Restart=on-abnormal
UMask=0077

[Install]
WantedBy=default.target
"""
    systemctl, unit = ["systemctl", "--user"], f"{name}.service"
    return Service(
        config / "systemd" / "user" / unit,
        os.fsencode(content),
        [[*systemctl, "daemon-reload"], [*systemctl, "enable", unit]],
        [[*systemctl, "disable", "--now", unit]],
    )


def _systemd_word(word: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%", "$": "$$"}
    return f'"{word.translate(str.maketrans(escapes))}"'


def _launchd_agent(name: str, program: list[str]) -> Service:
    label = f"local.{name}"
    agent = {
        "Label": label,
        "ProgramArguments": program,
        "RunAtLoad": True,
        "KeepAlive": {"Crashed": True},
        "Umask": 0o077,
    }
    target = f"gui/{os.getuid()}/{label}"
    return Service(
        Path.home() / "Library" / "LaunchAgents" / f"{label}.plist",
        plistlib.dumps(agent),
        [["launchctl", "enable", target]],
        [["launchctl", "bootout", target]],
    )


def _run_all(commands: list[list[str]]) -> bool:
    try:
        for each in commands:
            subprocess.run(each, check=True, capture_output=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        return False
    return True
