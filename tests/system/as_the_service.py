"""Run as a program: use the sandbox without privileges, and with only the system calls named in the arguments."""

import ctypes
import errno
import os
import sys

from bot.sandbox import Process, Sandbox

NOBODY = 65534
PR_SET_DUMPABLE = 4
ALLOW, FAIL = 0x7FFF0000, 0x00050000  # From <seccomp.h>.


def restrict(calls):
    """As systemd does, with no new privileges."""
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(FAIL | errno.EPERM))
    for call in calls:
        if (number := seccomp.seccomp_syscall_resolve_name(call.encode())) >= 0:
            seccomp.seccomp_rule_add_array(rules, ALLOW, number, 0, None)
    assert seccomp.seccomp_load(rules) == 0


if __name__ == "__main__":
    sandbox = Sandbox()
    sandbox.self_test()  # Loads what it needs while Python's own files can still be read.
    if os.geteuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
        ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 1)  # As after starting a program.
    restrict(sys.argv[1:])
    sandbox.self_test()
    compiling = Process(("/usr/lib/llvm-19/bin/clang", "-S", "-o-", "a.c"), files={"a.c": "int answer;"})
    print(sandbox.run(compiling).stdout.decode())
