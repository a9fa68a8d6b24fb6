"""A daemon on a machine, or of a release, that is not like this one."""

import subprocess
import sys

from memvault import launch
from tests.support.vaults import wait_for


def start_patched(vault, patch, *arguments):
    """Restart the daemon with some Python run first."""
    vault.stop()
    script = f"import sys\n{patch}\nfrom tui.serve import main\nmain(sys.argv[1:])"
    command = [sys.executable, "-c", script, *arguments]
    vault.process = subprocess.Popen(command, env=vault.environment)
    wait_for(lambda: launch.probe(vault.home, 5), 60).close()
