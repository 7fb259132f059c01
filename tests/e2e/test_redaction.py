"""Plants secrets in a real JVM, and searches all that every command writes, in every format."""

import re
import subprocess

import pytest
from harness import JDDR, Program, jddr_json
from harness.tour import tour_of

SECRETS = {
    "string": "QzWxKjVb", "byte[]": "JqXvZkWm", "char[]": "VkQjXzWp", "exception": "ZwKqJxVn",
    "property": "XjZvQwKt", "environment": "KxVzJwQr", "command line": "WvJkZqXs"}
STATICS = ["text", "bytes", "characters", "failure", "builder", "LIST", "MAP"]
FORMATS = [[], ["--json"], ["--csv"]]


def spellings_of(secret):
    """Its start as text, as UTF-16, in hexadecimal, or as the elements of an array."""
    start = secret[:4]
    between = r"(?:\W|\[\d+\]|0x[0-9A-F]+ \()+"
    forms = ["\0?".join(start), start.encode().hex(), between.join(start),
             between.join(str(ord(each)) for each in start)]
    return re.compile("|".join(forms))


def lines_for(dump):
    def address_of(expression):
        return jddr_json("print", dump, expression)["value"]

    lines = [line for _, line in tour_of(dump)]
    for address in (address_of(f"Secrets::{name}") for name in STATICS):
        lines += [f"{command} {address}" for command in [
            "object --depth 3", "x/j", "!j9object", "print (J9Object*)", "dominators", "whatis",
            "path --all", "referrers", "hexdump"]]
    return lines + [
        "class Secrets", "!j9statics Secrets", "x/j java/lang/IllegalStateException", "flags",
        "properties", "waste", "dominators --limit 0", "stringtable --limit 0",
        "objects --class IllegalStateException --fields detailMessage",
        "check --no-crash --junit junit.xml"]


def secrets_written(dump, lines, options, folder):
    """The kinds of secret in what the lines print and in the files that they write."""
    folder.mkdir()
    arguments = [word for line in lines for word in ("-c", line)]
    run = subprocess.run([JDDR, dump, *options, *arguments], cwd=folder, capture_output=True)
    assert run.returncode in range(5)
    files = [*folder.iterdir(), *dump.parent.glob("*.hprof")]
    assert {each.suffix for each in files} >= {".html", ".hprof", ".xml"}
    written = b"".join([run.stdout, run.stderr, *(each.read_bytes() for each in files)])
    text = written.decode("latin-1")
    return {kind for kind, secret in SECRETS.items() if spellings_of(secret).search(text)}


@pytest.fixture
def dump(vm, tmp_path):
    # OpenJ9 dumps at the throw, so that the exception's message is the dump's cause.
    on_throw = ["-Xdump:system:events=throw,filter=java/lang/IllegalStateException,file=system.dmp"]
    with Program(vm, "Secrets", tmp_path / "run", args=[SECRETS["command line"]],
                 options=["-Dpassword=" + SECRETS["property"], *on_throw * (vm.kind == "openj9")],
                 environment={"TOKEN": SECRETS["environment"]}) as program:
        for kind in ["string", "byte[]", "char[]", "exception"]:
            program.send(SECRETS[kind])
        program.read_until("THROWN")
        program.wait_until_reading()
        thrown = program.folder / "system.dmp"
        return thrown if thrown.exists() else program.dump()


def test_no_command_writes_a_secret_under_redact(dump, tmp_path):
    lines = lines_for(dump)
    printing = [line for line in lines if not line.startswith(("hexdump", "find"))]
    assert secrets_written(dump, printing, [], tmp_path / "plain") == set(SECRETS)
    for number, options in enumerate(FORMATS):
        assert secrets_written(dump, lines, ["--redact", *options], tmp_path / str(number)) == set()
