"""Starting the daemon at login: a systemd user unit, a launchd agent or a scheduled task."""

import hashlib
import os
import plistlib
import subprocess
import sys
from html import escape
from pathlib import Path
from typing import NamedTuple

from memvault.home import Home
from memvault.system.folders import settings_folder

_DESCRIPTION = "memvault, the encrypted memory for AI agents"


class Service(NamedTuple):
    file: Path
    content: bytes
    enable: list[list[str]]
    disable: list[list[str]]


def service_for(home: Home, tcp: int | None = None) -> Service:
    digest = hashlib.sha256(os.fsencode(home.folder)).hexdigest()[:8]
    name = "memvault" if home.is_default else f"memvault-{digest}"
    arguments = ["-P", "-m", "tui.serve", "--home", str(home.folder)]
    arguments += [] if tcp is None else ["--tcp", str(tcp)]
    if sys.platform == "win32":
        from memvault.system.win32 import current_user

        return _scheduled_task(name, arguments, current_user(), home.folder)
    if sys.platform == "darwin":
        return _launchd_agent(name, [sys.executable, *arguments], os.getuid())
    return _systemd_unit(name, [sys.executable, *arguments])


def _systemd_unit(name: str, program: list[str]) -> Service:
    content = f"""[Unit]
Description={_DESCRIPTION}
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
        Path(settings_folder(), "systemd", "user", unit),
        os.fsencode(content),
        [[*systemctl, "daemon-reload"], [*systemctl, "enable", unit]],
        [[*systemctl, "disable", "--now", unit]],
    )


def _systemd_word(word: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%", "$": "$$"}
    return f'"{word.translate(str.maketrans(escapes))}"'


def _launchd_agent(name: str, program: list[str], uid: int) -> Service:
    label = f"local.{name}"
    agent = {
        "Label": label,
        "ProgramArguments": program,
        "RunAtLoad": True,
        "KeepAlive": {"Crashed": True},
        "Umask": 0o077,
        # Without it, reading a file that iCloud or Dropbox has evicted fails.
        "MaterializeDatalessFiles": True,
    }
    target = f"gui/{uid}/{label}"
    return Service(
        Path.home() / "Library" / "LaunchAgents" / f"{label}.plist",
        plistlib.dumps(agent),
        [["launchctl", "enable", target]],
        [["launchctl", "bootout", target]],
    )


def _scheduled_task(name: str, arguments: list[str], user: str, folder: Path) -> Service:
    windowless = Path(sys.executable).with_name("pythonw.exe")
    # By default a task runs at low priority, for three days at most, and never on battery.
    content = f"""<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>{_DESCRIPTION}</Description></RegistrationInfo>
  <Triggers><LogonTrigger><UserId>{user}</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="Owner"><UserId>{user}</UserId><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="Owner">
    <Exec>
      <Command>{escape(str(windowless), quote=False)}</Command>
      <Arguments>{escape(subprocess.list2cmdline(arguments), quote=False)}</Arguments>
    </Exec>
  </Actions>
</Task>
"""
    # All users' tasks share one list of names.
    file, task = folder / "login-task.xml", f"{name}-{user}"
    return Service(
        file,
        content.encode("utf-16"),
        [["schtasks", "/create", "/tn", task, "/xml", str(file), "/f"]],
        [["schtasks", "/delete", "/tn", task, "/f"]],
    )
