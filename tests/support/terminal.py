"""Run the installed command on a pseudo-terminal, and answer its questions as a person would."""

import os
import select
import subprocess

from tests.support.vaults import MEMVAULT


def converse(vault, arguments, *exchanges):
    """Each exchange is the words to wait for, and the line to type. Returns status and screen."""
    environment = {k: v for k, v in vault.environment.items() if "PASSPHRASE" not in k}
    ours, theirs = os.openpty()
    process = subprocess.Popen(
        [MEMVAULT, *map(str, arguments)],
        env=environment,
        cwd=vault.user_home,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
    )
    os.close(theirs)
    screen, answered, waiting = b"", 0, list(exchanges)
    try:
        while True:
            assert select.select([ours], [], [], 45)[0], f"it waits at:\n{screen.decode()}"
            try:
                screen += os.read(ours, 65536)
            except OSError:  # The command has ended.
                break
            if waiting and waiting[0][0].encode() in screen[answered:]:
                os.write(ours, f"{waiting.pop(0)[1]}\n".encode())
                answered = len(screen)
        assert not waiting, f"it never asked {waiting[0][0]!r}:\n{screen.decode()}"
        return process.wait(60), screen.decode()
    finally:
        process.kill()
        process.wait()
        os.close(ours)
