"""Decrypt an age file with its passphrase, in a process of its own.

scrypt takes seconds and hundreds of megabytes, and pyrage holds the interpreter's lock throughout.
Standard input is the passphrase in hex, a newline, and the data. Standard output is the result.
"""

import sys

import pyrage

from memvault.system.processes import forbid_core_dumps

REFUSED = 65
"""The exit status when the passphrase or the file is wrong."""


def main() -> int:
    forbid_core_dumps()
    passphrase = bytes.fromhex(sys.stdin.buffer.readline().decode()).decode()
    try:
        sys.stdout.buffer.write(pyrage.passphrase.decrypt(sys.stdin.buffer.read(), passphrase))
    except pyrage.DecryptError as error:
        sys.stderr.write(str(error))
        return REFUSED
    return 0


if __name__ == "__main__":
    sys.exit(main())
