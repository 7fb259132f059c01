"""What is written from the command table."""

import re
import subprocess

from harness import JDDR, ROOT, jddr, jddr_json

MANUAL = JDDR.with_name("jddr_manual")


def written(form, folder):
    subprocess.run([MANUAL, form, folder / form], check=True)
    return folder / form


def spellings():
    return {name for command in jddr_json("help")["commands"]
            for name in [command["name"], *command["aliases"]]}


def test_the_reference_is_up_to_date(tmp_path):
    assert written("markdown", tmp_path).read_text() == (ROOT / "docs/commands.md").read_text(), (
        "run: cmake --build build --target update_reference")


def test_the_man_page_renders_every_command_without_a_warning(tmp_path):
    page = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=500n",
                           written("man", tmp_path)], capture_output=True, text=True, check=True)
    assert page.stderr == ""
    for command in jddr_json("help")["commands"]:
        assert command["usage"] in page.stdout


def test_bash_completes_commands_and_their_options(tmp_path):
    def completions(*words):
        program = ('. "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _jddr;'
                   ' echo "${COMPREPLY[@]}"')
        return subprocess.run(["bash", "-c", program, "-", written("bash", tmp_path), *words],
                              capture_output=True, text=True, check=True).stdout.split()

    assert completions("jddr", "hexd") == ["hexdump"]
    assert completions("jddr", "objects", "core", "--wh") == ["--where"]
    assert completions("jddr", "info", "core", "--wh") == []
    assert completions("jddr", "info", "core", "--js") == ["--json"]


def test_the_jdmpview_page_says_truly_what_is_missing():
    rows = re.findall(r"^\| (`.+?`) \| (same|differs|missing) \|",
                      (ROOT / "docs/jdmpview.md").read_text(), re.MULTILINE)
    listed = {name: status for names, status in rows for name in re.findall("`(.+?)`", names)}
    known = spellings()
    assert {name for name in known if name.startswith(("!", "info ", "x/"))} <= listed.keys()
    for name, status in listed.items():
        if status == "missing":
            assert "the nearest command is" in jddr("help", *name.split(), status=2).errors
        else:
            assert name in known
