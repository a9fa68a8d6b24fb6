"""Running one exact command with a credential in its environment, and nothing else of ours."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from memvault.system.commands import BASIC_VARIABLES, contained, find_program, native
from memvault.system.streams import readable
from vault.keys.masking import mask
from vault.model.errors import VaultError

OUTPUT_BYTES = 32 * 1024
"""What is returned of each of the two streams."""

# Read past the cut, so that a value which straddles it is still recognised.
_CAPTURE_BYTES = OUTPUT_BYTES + 1024
# A talkative command may finish its work. One that floods is stopped.
_FLOOD_BYTES = 64 * 1024 * 1024
_POLL_SECONDS = 0.05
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
    reserved = ("PATH", "LANG", *BASIC_VARIABLES)
    if not _VARIABLE.fullmatch(variable) or variable.upper() in reserved:
        raise VaultError(
            "invalid",
            "`env` must be a variable's name, such as API_TOKEN, and not one of "
            f"{', '.join(reserved)}.",
        )
    if sum(len(os.fsencode(native(word))) for word in arguments) > _ARGUMENT_BYTES:
        raise VaultError("too_large", "The command is over the limit of 64 KiB. Use a script.")
    if not (os.path.isabs(folder) and os.path.isdir(native(folder))):
        raise VaultError("invalid", "`folder` must be the absolute path of a folder that exists.")
    search_path = os.pathsep.join(filter(os.path.isabs, search_path.split(os.pathsep)))
    search_path = search_path or os.defpath
    program = find_program(arguments[0], folder, search_path)
    if program is None:
        raise VaultError(
            "invalid",
            "The command's first word is not a program that can be run. There is no shell, so "
            "give the program and each argument as separate words, after `--`.",
        )
    return Command(
        arguments=(program, *arguments[1:]),
        variable=variable,
        folder=folder,
        search_path=search_path,
        timeout=timeout,
    )


def run(command: Command, value: str, is_cancelled: Callable[[], bool] = lambda: False) -> Output:
    """Run to the end, the deadline or cancellation. What the command started is stopped with it."""
    with ExitStack() as stack:
        process = _start(stack, command, value)
        stdout, stderr, timed_out = _collect(process, command.timeout, is_cancelled)
    return Output(
        exit_code=process.returncode,
        stdout=mask(stdout, value, OUTPUT_BYTES),
        stderr=mask(stderr, value, OUTPUT_BYTES),
        truncated=max(len(stdout), len(stderr)) > OUTPUT_BYTES,
        timed_out=timed_out,
    )


def _start(stack: ExitStack, command: Command, value: str) -> subprocess.Popen[bytes]:
    environment = {name: os.environ[name] for name in BASIC_VARIABLES if name in os.environ}
    environment |= {"PATH": command.search_path, "LANG": "C.UTF-8", command.variable: value}
    try:
        return stack.enter_context(contained(command.arguments, environment, command.folder))
    except OSError as error:
        raise VaultError(
            "unavailable",
            f"The command could not be started: {error.strerror}. Its program or its folder may "
            "have moved; the owner can check with `memvault secret list`.",
            "command_failed",
        ) from None


def _collect(
    process: subprocess.Popen[bytes], timeout: float, is_cancelled: Callable[[], bool]
) -> tuple[bytes, bytes, bool]:
    stdout, stderr, total = bytearray(), bytearray(), 0
    deadline = time.monotonic() + timeout
    assert process.stdout and process.stderr
    open_pipes = {process.stdout.fileno(): stdout, process.stderr.fileno(): stderr}
    while time.monotonic() < deadline and total < _FLOOD_BYTES and not is_cancelled():
        # The command's end decides, not the pipes': a child it left behind may hold them open.
        has_ended = process.poll() is not None
        ready = readable(open_pipes, 0 if has_ended else _POLL_SECONDS) if open_pipes else []
        if has_ended and not ready:
            break
        if not open_pipes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
        for pipe in ready:
            chunk, captured = os.read(pipe, 65536), open_pipes[pipe]
            total += len(chunk)
            captured.extend(chunk[: _CAPTURE_BYTES - len(captured)])
            if not chunk:
                del open_pipes[pipe]
    return bytes(stdout), bytes(stderr), process.poll() is None and time.monotonic() >= deadline
