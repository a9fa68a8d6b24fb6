"""How a client reaches the daemon: a Unix socket, or on Windows a named pipe.

Either way there is a file in the vault's folder while a daemon listens, and after one has died.
A `Connection` has a socket's `settimeout`, `sendall`, `recv`, `makefile`, `shutdown` and `close`.
"""

import sys

if sys.platform == "win32":
    from memvault.system import named_pipe as _local
else:
    from memvault.system import unix_socket as _local

Connection = _local.Connection
Listener = _local.Listener
address_in = _local.address_in
connect = _local.connect
has_hung_up = _local.has_hung_up
is_same_user = _local.is_same_user
socket_file = _local.socket_file
