"""Runs a command as on a system that lacks something: `without.py landlock|seccomp [WRITABLE...] -- COMMAND`.

With folders, the command also runs inside a sandbox that lets it write only there.
"""

import ctypes
import errno
import os
import platform
import struct
import sys

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
CALLS = {"landlock": CREATE_RULESET, "seccomp": {"x86_64": 317, "aarch64": 277}[platform.machine()]}
SET_SECCOMP, SET_NO_NEW_PRIVILEGES, FILTER_MODE = 22, 38, 2
WRITES = 0x3FF2

libc = ctypes.CDLL(None, use_errno=True)
separator = sys.argv.index("--")
writable = sys.argv[2:separator]
assert libc.prctl(SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0) == 0

if writable:
    ruleset = libc.syscall(CREATE_RULESET, struct.pack("Q", WRITES), 8, 0)
    for folder in writable:
        assert libc.syscall(ADD_RULE, ruleset, 1, struct.pack("=Qi", WRITES, os.open(folder, os.O_PATH)), 0) == 0
    assert libc.syscall(RESTRICT_SELF, ruleset, 0) == 0

instructions = [
    (0x20, 0, 0, 0),  # Load the call's number.
    (0x15, 0, 1, CALLS[sys.argv[1]]),  # Skip the next instruction for any other call.
    (0x06, 0, 0, 0x50000 | errno.ENOSYS),
    (0x06, 0, 0, 0x7FFF0000),  # Allow it.
]
program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *instruction) for instruction in instructions))
assert libc.prctl(SET_SECCOMP, FILTER_MODE, struct.pack("HP", len(instructions), ctypes.addressof(program))) == 0
os.execvp(sys.argv[separator + 1], sys.argv[separator + 1 :])
