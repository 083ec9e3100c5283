"""A disk that fails, or kills its user, at the Nth operation under some folders."""

import builtins
import errno
import io
import os
import random
import signal
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from unittest import mock

_BY_PATH = ("mkdir", "replace", "unlink", "rmdir", "chmod", "truncate", "listdir", "scandir")
_BY_DESCRIPTOR = ("read", "fsync", "ftruncate")

NEEDS_SPACE = {"create", "write", "fsync", "mkdir", "replace"}
CHANGES = NEEDS_SPACE - {"fsync"} | {"unlink", "rmdir", "chmod", "truncate", "ftruncate"}
EVERY = CHANGES | {"open", "read", "fsync", "close", "listdir", "scandir"}


@dataclass(frozen=True)
class Fault:
    """It begins at one of `starts`, and from then on fails each of `lasts`."""

    starts: set[str]
    lasts: set[str] = frozenset()
    error: int = 0
    short: bool = False
    """The write that it begins at takes half of the bytes."""
    kills: bool = False


FAULTS = {
    "no space once": Fault(NEEDS_SPACE, error=errno.ENOSPC),
    "no space from then on": Fault(NEEDS_SPACE, NEEDS_SPACE, errno.ENOSPC),
    "I/O error once": Fault(EVERY, error=errno.EIO),
    "I/O error from then on": Fault(EVERY, EVERY, errno.EIO),
    "short write": Fault({"write"}, short=True),
    "short write, then no space": Fault({"write"}, NEEDS_SPACE, errno.ENOSPC, short=True),
    "short write, then I/O errors": Fault({"write"}, EVERY, errno.EIO, short=True),
    "killed": Fault(CHANGES | {"fsync"}, kills=True),
    "killed in a write": Fault({"write"}, short=True, kills=True),
}


class Disk:
    """`operations` lists the name and path of each. With no fault, that is all it does."""

    def __init__(self, folders, fault=None, at=None):
        self.operations = []
        self.struck = False
        self._folders = tuple(map(os.path.realpath, folders))
        self._fault = fault
        self._at = at
        self._paths = {}

    @contextmanager
    def mounted(self):
        stand_ins = {name: self._by_path(name) for name in _BY_PATH}
        stand_ins |= {name: self._by_descriptor(name) for name in _BY_DESCRIPTOR}
        stand_ins |= {"open": self._open(), "write": self._write(), "close": self._close()}
        # The same ids in every run, so that runs which leave the same files can be told.
        stand_ins["urandom"] = random.Random(0).randbytes
        open_file = self._open_file()
        with ExitStack() as stack:
            stack.enter_context(mock.patch.multiple(os, **stand_ins))
            for module in (builtins, io):
                stack.enter_context(mock.patch.object(module, "open", open_file))
            yield self

    def _step(self, name, path):
        """Raises, dies, or says whether to write short."""
        if not isinstance(path, str | os.PathLike):
            return False
        path = os.path.abspath(path)
        if not path.startswith(self._folders) or (name == "mkdir" and os.path.isdir(path)):
            return False
        begins = len(self.operations) == self._at
        self.operations.append((name, path))
        if begins:
            self.struck = True
            if self._fault.short:
                return True
            self._die_if_fatal()
        if begins or (self.struck and name in self._fault.lasts):
            raise OSError(self._fault.error, os.strerror(self._fault.error), path)
        return False

    def _die_if_fatal(self):
        if self._fault.kills:
            os.kill(os.getpid(), signal.SIGKILL)

    def _by_path(self, name):
        real = getattr(os, name)

        def call(path, *arguments, **options):
            self._step(name, path)
            return real(path, *arguments, **options)

        return call

    def _by_descriptor(self, name):
        real = getattr(os, name)

        def call(descriptor, *arguments):
            self._step(name, self._paths.get(descriptor))
            return real(descriptor, *arguments)

        return call

    def _open(self, real=os.open):
        def call(path, flags, *arguments, **options):
            self._step("create" if flags & os.O_CREAT else "open", path)
            descriptor = real(path, flags, *arguments, **options)
            self._paths[descriptor] = path
            return descriptor

        return call

    def _open_file(self, real=io.open):
        def call(path, mode="r", *arguments, **options):
            self._paths.pop(path, None)  # a descriptor, which the file object will close
            self._step("open" if "r" in mode else "create", path)
            return real(path, mode, *arguments, **options)

        return call

    def _write(self, real=os.write):
        def call(descriptor, data):
            if not self._step("write", self._paths.get(descriptor)):
                return real(descriptor, data)
            count = real(descriptor, data[: len(data) // 2])
            self._die_if_fatal()
            return count

        return call

    def _close(self, real=os.close):
        def call(descriptor):
            real(descriptor)  # as on Linux, where a close that fails has still closed
            self._step("close", self._paths.pop(descriptor, None))

        return call
