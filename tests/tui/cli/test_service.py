import shlex
import subprocess
from pathlib import Path

from memvault import launch
from tests.support.programs import require
from tests.support.vaults import RunningVault, wait_for


def test_the_systemd_unit_is_valid_and_its_command_serves(tmp_path):
    with RunningVault(tmp_path / 'a "quoted" 100% folder') as vault:
        vault.stop()
        # With no systemctl on the path, nothing can reach this machine's own service manager.
        installed = vault.cli("service", "install", PATH="")
        unit = Path(installed["file"])
        assert not installed["enabled"]
        assert unit.is_relative_to(vault.user_home)
        plain_copy = tmp_path / unit.name
        plain_copy.write_bytes(unit.read_bytes())
        subprocess.run([require("systemd-analyze"), "verify", plain_copy], check=True)

        (line,) = [each for each in unit.read_text().splitlines() if each.startswith("ExecStart=")]
        command = shlex.split(line.removeprefix("ExecStart=").replace("%%", "%"))
        vault.process = subprocess.Popen(command, env=vault.environment | {"MEMVAULT_HOME": ""})
        wait_for(lambda: launch.probe(vault.home, 5), 60).close()

        vault.cli("service", "uninstall", PATH="")
        assert not unit.exists()
