"""Finds where damage matters in a real dump: the VM's structures, names and object headers."""

import collections
import json
import mmap
import re
import struct
from typing import NamedTuple

from harness import ROOT, jddr

INSTANCES_OF_A_TYPE = 10
# The classes that answers rest on, some that are merely counted, and the program's own.
CLASSES = ["java.lang.Thread", "java.lang.String", "java.lang.Class", "java.lang.ref.Reference",
           "java.lang.ref.WeakReference", "java.util.HashMap$Node", "byte[]", "java.lang.Object[]",
           "Stacks", "Stacks$Gate"]
NAMES = """java/lang/Object java/lang/Class java/lang/String java/lang/Thread java/lang/System
    java/lang/ref/Reference java/lang/ref/WeakReference java/lang/ref/SoftReference
    java/lang/ref/Finalizer java/util/Properties java/util/HashMap$Node Stacks$Gate
    java/util/concurrent/ConcurrentHashMap java/util/concurrent/locks/LockSupport
    threadStatus referent discovered name value coder daemon priority parkBlocker table next props
    queue head eetop holder vmRef threadRef sleepForEver recurse Stacks.java
    Ljava/lang/String; Ljava/lang/Object;""".split()
HEAP_TYPES = {"g1": ["G1CollectedHeap"], "serial": ["SerialHeap", "GenCollectedHeap"],
              "parallel": ["ParallelScavengeHeap"]}


class Site(NamedTuple):
    label: str  # "Klass._next_link", "header.class", "name.referent"
    address: int
    size: int
    owner: int = 0  # The structure or object that it is part of.


def answers(path, commands):
    output = jddr(path, "--json", input="\n".join(commands), status=None).out
    return [json.loads(line) for line in output.splitlines()]


class Sites:
    """`by_label` has the places of each kind. `read_labels` are the fields in our manifests."""

    def __init__(self, core):
        self.core = core
        self.by_label = collections.defaultdict(list)
        info, layout = answers(core.path, ["info", "layout"])
        self.vm, self.layout = info["vm"], layout["vm_layout"]
        manifests = (ROOT / "structures" / self.vm["kind"]).glob("*.manifest")
        self._words = set(re.findall(r"\w+", " ".join(each.read_text() for each in manifests)))
        self._lower_words = {each.lower() for each in self._words}
        self._seen = collections.defaultdict(set)
        self._copies = {}
        self._add_headers()
        self._crawl(self._starts())
        fields = sorted(each for each in self.by_label if not each.startswith("header."))
        self.read_labels = [each for each in fields
                            if self._words.issuperset(re.findall(r"[A-Za-z_]\w*", each))]
        self.other_labels = sorted(set(fields) - set(self.read_labels))

    def _add(self, site):
        if self.core.segment_at(site.address):
            self.by_label[site.label].append(site)

    def _word(self, address):
        return struct.unpack("<Q", self.core.read(self.core.offset_of(address), 8))[0]

    def _add_headers(self):
        class_bytes = self.layout["class_pointer_size"]
        header = self.layout["object_header"]
        commands = [f"objects --class {name} --limit 200" for name in CLASSES]
        for answer in answers(self.core.path, commands):
            objects = answer.get("objects", [])
            for each in objects[::len(objects) // INSTANCES_OF_A_TYPE + 1]:
                at = int(each["address"], 16)
                self._add(Site("header.class", at + header - class_bytes, class_bytes, at))
                if self.vm["kind"] == "hotspot":
                    self._add(Site("header.mark", at, header - class_bytes, at))
                if each["class"].endswith("[]"):
                    self._add(Site("header.length", at + header, 4, at))

    def _starts(self):
        listed = answers(self.core.path, ["classes", "threads", "loaders", "struct"])
        classes = [each for each in listed[0]["classes"] if each["name"] in CLASSES]
        threads = listed[1]["threads"]
        threads = threads[:1] + threads[:0:-2]
        if self.vm["kind"] == "openj9":
            return ([("J9JavaVM", "vm"), ("MM_GCExtensions", "vm->gcExtensions")]
                    + [("J9ArrayClass" if "[" in each["name"] else "J9Class", each["address"])
                       for each in classes]
                    + [("J9VMThread", each["address"]) for each in threads])
        self._types = {each["name"] for each in listed[3]["structures"]}
        return ([(name, "") for name in sorted(self._types & self._words)]
                + [("ArrayKlass" if "[" in each["name"] else "InstanceKlass", each["address"])
                   for each in classes]
                + [("JavaThread", each["address"]) for each in threads]
                + [("ClassLoaderData", each["address"]) for each in listed[2]["loaders"]])

    def _crawl(self, pending):
        while pending:
            fresh = []
            for name, address in pending:
                if address not in self._seen[name] and len(self._seen[name]) < INSTANCES_OF_A_TYPE:
                    self._seen[name].add(address)
                    fresh.append(f"struct '{name}' {address}")
            pending = [link for answer in answers(self.core.path, fresh)
                       for field in answer.get("fields", []) for link in self._visit(answer, field)]

    def _visit(self, structure, field):
        """Notes the field, and gives the structures that it leads to."""
        base = int(structure["address"] or "0", 16)
        if field["offset"] is not None and not base or not field.get("text"):
            return []
        at = int(field["address"], 16) if field["offset"] is None else base + field["offset"]
        link = re.match(r'(?:!|struct ")([^\s"]+)"? 0x(\w+)', field["text"])
        digits = re.search(r"0x([0-9A-F]+)", field["text"])
        target = int(link[2], 16) if link else 0
        # A symbol's text is wounded by name.
        if (target != at or field["type"] == "OopHandle") and not field["name"].startswith("_body"):
            size = 4 if "J9SRP" in field["type"] else len(digits[1]) // 2 if digits else 1
            self._add(Site(f"{field['structure']}.{field['name']}", at, min(size, 8), base))
        if self.vm["kind"] == "hotspot" and (hidden := self._untyped_links(structure, field)):
            return hidden
        known = link and self.core.segment_at(target) and link[1].lower() in self._lower_words
        return [(link[1], hex(target))] if known else []

    def _untyped_links(self, structure, field):
        """What vmStructs describes as a base class, a plain address or an array."""
        def elements(first, indexes, name):
            words = [self._word(first + 8 * i) for i in indexes]
            return [(name, hex(each)) for each in words if each]

        name, value = field["name"], field["value"]
        if not isinstance(value, str) or not value.startswith("0x"):
            return []
        at = int(value, 16)
        if name == "_collectedHeap":
            return [(each, value) for each in HEAP_TYPES[self.vm["gc"]] if each in self._types]
        if name == "_methods" and self.core.segment_at(at):
            # Classes outside the archive are the program's, whose methods are on its stacks.
            ours = any(each["note"] == "Stacks" or "Stacks" in (each["text"] or "")
                       for each in structure["fields"] if each["name"] == "_name")
            count = self._word(at) & 0xFFFF
            return elements(at + 8, range(0, count, 4), "Method") if ours else []
        if (structure["type"], name) == ("G1HeapRegionTable", "_base"):
            count = next(each["value"] for each in structure["fields"] if each["name"] == "_length")
            region = next(each for each in ("G1HeapRegion", "HeapRegion") if each in self._types)
            return elements(at, [0, 1, *range(count - 8, count)], region)
        if name == "_heaps":  # A GrowableArray has its length, its capacity, and its elements.
            # In 11 an arena and a kind of memory come before them.
            first = next(filter(self.core.segment_at, (self._word(at + 8), self._word(at + 24))))
            return elements(first, range(self._word(at) & 0xFF), "CodeHeap")
        if name in ("_code", "_current_waiting_monitor", "_current_pending_monitor"):
            return [("nmethod" if name == "_code" else "ObjectMonitor", value)]
        return []

    def copies_of(self, name):
        """The file offsets of a name's text, in Symbols (8's and later ones) and J9UTF8s."""
        if name not in self._copies:
            text, length = name.encode(), struct.pack("<H", len(name))
            gap = 8 if self.vm["kind"] == "hotspot" and self.vm["java_version"][:2] == "1." else 2
            found = self._copies[name] = []
            with open(self.core.path, "rb") as file:
                data = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
            at = -1
            # Python 3.11 reads a byte past the end of what it searches.
            while (at := data.find(text, at + 1, len(data) - 1)) >= 0:
                if data[at - gap:at - gap + 2] == length:
                    found.append(at)
        return self._copies[name]
