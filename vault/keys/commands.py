"""Running one exact command with a credential in its environment, and nothing else of ours."""

import os
import re
import selectors
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

from vault.keys.masking import mask
from vault.model.errors import VaultError

OUTPUT_BYTES = 32 * 1024
"""What is returned of each of the two streams."""

# Read past the cut, so that a value which straddles it is still recognised.
_CAPTURE_BYTES = OUTPUT_BYTES + 1024
# A talkative command may finish its work. One that floods is stopped.
_FLOOD_BYTES = 64 * 1024 * 1024
_POLL_SECONDS = 0.05
_INHERITED = ("HOME", "USER", "LOGNAME")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,127}")
_ARGUMENT_BYTES = 64 * 1024


@dataclass(frozen=True, slots=True, kw_only=True)
class Command:
    arguments: tuple[str, ...]
    """The first is the program's absolute path."""
    variable: str
    folder: str
    search_path: str
    timeout: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Output:
    exit_code: int
    """Negative when a signal ended the command."""
    stdout: str
    stderr: str
    truncated: bool
    timed_out: bool


def prepare(
    arguments: Sequence[str], variable: str, folder: str, search_path: str, timeout: float
) -> Command:
    """Find the program now, so that no later change of PATH puts another in its place."""
    if not _VARIABLE.fullmatch(variable) or variable in (*_INHERITED, "PATH", "LANG"):
        raise VaultError(
            "invalid",
            "`env` must be a variable's name, such as API_TOKEN, and not PATH, LANG, HOME, USER "
            "or LOGNAME.",
        )
    if sum(len(_encode(each)) for each in arguments) > _ARGUMENT_BYTES:
        raise VaultError("too_large", "The command is over the limit of 64 KiB. Use a script.")
    if not (os.path.isabs(folder) and os.path.isdir(_encode(folder))):
        raise VaultError("invalid", "`folder` must be the absolute path of a folder that exists.")
    search_path = os.pathsep.join(filter(os.path.isabs, search_path.split(os.pathsep)))
    search_path = search_path or os.defpath
    name = os.path.join(folder, arguments[0]) if os.sep in arguments[0] else arguments[0]
    program = shutil.which(_encode(name), path=search_path)
    if program is None:
        raise VaultError(
            "invalid",
            "The command's first word is not a program that can be run. There is no shell, so "
            "give the program and each argument as separate words, after `--`.",
        )
    return Command(
        arguments=(str(PurePath(program.decode(errors="surrogateescape"))), *arguments[1:]),
        variable=variable,
        folder=folder,
        search_path=search_path,
        timeout=timeout,
    )


def run(command: Command, value: str, is_cancelled: Callable[[], bool] = lambda: False) -> Output:
    """Run to the end, the deadline or cancellation. What the command started is stopped with it."""
    with _start(command, value) as process:
        try:
            stdout, stderr, timed_out = _collect(process, command.timeout, is_cancelled)
        finally:
            _kill_group(process)
    return Output(
        exit_code=process.returncode,
        stdout=mask(stdout, value, OUTPUT_BYTES),
        stderr=mask(stderr, value, OUTPUT_BYTES),
        truncated=max(len(stdout), len(stderr)) > OUTPUT_BYTES,
        timed_out=timed_out,
    )


def _start(command: Command, value: str) -> subprocess.Popen[bytes]:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= {"PATH": command.search_path, "LANG": "C.UTF-8", command.variable: value}
    try:
        # As bytes, so that the daemon's locale has no say in what the command receives.
        return subprocess.Popen(
            [_encode(argument) for argument in command.arguments],
            env={_encode(name): _encode(text) for name, text in environment.items()},
            cwd=_encode(command.folder),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise VaultError(
            "unavailable",
            f"The command could not be started: {error.strerror}. Its program or its folder may "
            "have moved; the owner can check with `memvault secret list`.",
            "command_failed",
        ) from None


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _collect(
    process: subprocess.Popen[bytes], timeout: float, is_cancelled: Callable[[], bool]
) -> tuple[bytes, bytes, bool]:
    stdout, stderr, total = bytearray(), bytearray(), 0
    deadline = time.monotonic() + timeout
    with selectors.DefaultSelector() as selector:
        for pipe, captured in ((process.stdout, stdout), (process.stderr, stderr)):
            assert pipe is not None
            selector.register(pipe, selectors.EVENT_READ, captured)
        while time.monotonic() < deadline and total < _FLOOD_BYTES and not is_cancelled():
            # The command's end decides, not the pipes': a child it left behind may hold them open.
            has_ended = process.poll() is not None
            ready = selector.select(0 if has_ended else _POLL_SECONDS) if selector.get_map() else []
            if has_ended and not ready:
                break
            if not selector.get_map():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
            for key, _ in ready:
                chunk = os.read(key.fd, 65536)
                total += len(chunk)
                key.data.extend(chunk[: _CAPTURE_BYTES - len(key.data)])
                if not chunk:
                    selector.unregister(key.fileobj)
    return bytes(stdout), bytes(stderr), process.poll() is None and time.monotonic() >= deadline


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
