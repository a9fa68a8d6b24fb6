"""The demo's daemon: the real one, with a clock that can be set, so a month passes in a second.

It lives only as long as the demo that started it. When its standard input closes, however the
demo ended, it stops and takes the vault's folder with it.
"""

import shutil
import signal
import sys
import threading

from memvault.system.streams import readable
from sync.daemon import ReplicatedVault, whole_api
from vault.home import Home
from vault.model.presentation import Json
from vault.protocol import Internal
from vault.server import daemon
from vault.server.params import Params
from vault.server.registry import Api, Control
from vault.service.vault import wall_clock

API = Api()


class Clock:
    offset = 0

    def __call__(self) -> int:
        return wall_clock() + self.offset


class SetClock(Params):
    at: int


clock = Clock()


@API.for_control(Internal[Json]("demo.clock"))
def set_clock(call: Control, params: SetClock) -> Json:
    clock.offset = params.at - wall_clock()
    return {}


def main(folder: str, start: str) -> None:
    passphrase = sys.stdin.readline().removesuffix("\n")
    clock.offset = int(start) - wall_clock()
    threading.Thread(target=_stop_when_abandoned, daemon=True).start()
    try:
        daemon.serve(
            Home(folder), Api.joined([whole_api(), API]), ReplicatedVault, passphrase, clock=clock
        )
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _stop_when_abandoned() -> None:
    while not readable([sys.stdin.fileno()], 60):
        pass
    signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    main(*sys.argv[1:])
