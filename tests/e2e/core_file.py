"""Reads and damages a 64-bit, little-endian ELF core in place."""

import bisect
import contextlib
import os
import struct
import subprocess
from typing import NamedTuple

PT_LOAD, PT_NOTE = 1, 4
PAGE = 4096


class Segment(NamedTuple):
    type: int
    flags: int
    offset: int
    start: int
    physical: int
    saved: int
    size: int
    header: int  # The program header's place in the file.


class CoreFile:
    """A private copy of a core."""

    def __init__(self, original, path):
        subprocess.run(["cp", "--sparse=always", original, path], check=True)
        self.path = path
        self._undo = []
        first, = struct.unpack("<Q", self.read(32, 8))
        count, = struct.unpack("<H", self.read(56, 2))
        self.segments = [Segment(*struct.unpack("<IIQQQQQ", self.read(at, 48)), at)
                         for at in range(first, first + 56 * count, 56)]
        self.loads = sorted((each for each in self.segments if each.type == PT_LOAD and each.saved),
                            key=lambda each: each.start)
        self.notes = next(each for each in self.segments if each.type == PT_NOTE)

    def read(self, offset, size):
        with open(self.path, "rb") as file:
            return os.pread(file.fileno(), size, offset)

    def write(self, offset, data):
        self._undo.append((offset, self.read(offset, len(data))))
        with open(self.path, "r+b") as file:
            os.pwrite(file.fileno(), data, offset)

    def cut(self, size):
        self._undo.append((size, self.read(size, max(0, self.path.stat().st_size - size))))
        os.truncate(self.path, size)

    @contextlib.contextmanager
    def restored(self):
        """Undoes what is done inside it."""
        try:
            yield
        finally:
            with open(self.path, "r+b") as file:
                while self._undo:
                    offset, data = self._undo.pop()
                    os.pwrite(file.fileno(), data, offset)

    def segment_at(self, address):
        """None unless the core has a word there."""
        each = self.loads[bisect.bisect(self.loads, address, key=lambda each: each.start) - 1]
        return each if each.start <= address <= each.start + each.saved - 8 else None

    def offset_of(self, address):
        segment = self.segment_at(address)
        return segment.offset + address - segment.start

    def pointers_near(self, address, size):
        """(slot, target) for each word that points to memory that the core has."""
        data = self.read(self.offset_of(address), size)
        words = struct.unpack_from(f"<{len(data) // 8}Q", data)
        return [(address + 8 * i, word & ~7) for i, word in enumerate(words)
                if self.segment_at(word & ~7) and self.segment_at(address + 8 * i)]

    def leave_out(self, segment, keep=0):
        """As coredump_filter does."""
        self.write(segment.header + 32, struct.pack("<Q", keep))
