"""Readers that misbehave when they are told to, for the cap's child processes to import."""

import os
import re
import signal
from pathlib import Path

from acird.errors import InputError

_kept = []


def obey(order):
    match order:
        case "hoard":
            while True:
                _kept.append(bytearray(b"x" * 1_000_000))
        case "keep 300 MB":
            _kept.append(bytes(300_000_000))
        case "spin":
            re.fullmatch("(a+)+", "a" * 100 + "b")
        case "crash":
            os.kill(os.getpid(), signal.SIGSEGV)
        case "refuse":
            raise InputError("not this one")
        case "slip":
            return [][0]
        case "print":
            os.write(1, b"noise")
            os.write(2, b"noise")
        case "gush":
            return bytes(150_000_000)
        case "pid":
            return os.getpid()
        case "die once", marker if not Path(marker).exists():
            Path(marker).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        case "tell and spin", marker:
            Path(marker).write_text(str(os.getpid()))
            obey("spin")
        case "12 MB", marker:
            Path(marker).touch()
            return bytes(12_000_000)
    return "done"


def obey_all(*orders):
    return map(obey, orders)


def peak_when_refused(_):
    """The most bytes that this process had resident, once it could have no more."""
    try:
        obey("hoard")
    except MemoryError:
        _kept.clear()
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
