"""The interactive shell, through a pseudo-terminal."""

import contextlib
import os
import termios
import threading
import time
from pathlib import Path

import pexpect
import pytest
from harness import DEBIAN, JDDR

PROMPT = "jddr> "
UP = "\x1b[A"
BOLD = "\x1b[1m"
TIMEOUT_SECONDS = 120


def wait_for_key(shell):
    """The editor prints first, and only then takes the terminal and reads. Keys that come between
    are the terminal's to interpret."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while (termios.tcgetattr(shell.child_fd)[3] & termios.ICANON
           or "(jddr) S " not in Path(f"/proc/{shell.pid}/stat").read_text()):
        assert time.monotonic() < deadline, "the shell never waited for a key"
        time.sleep(0.001)


def expect_prompt(shell):
    shell.expect_exact(PROMPT)
    wait_for_key(shell)


@pytest.fixture
def start(dump_of, tmp_path):
    """start(VARIABLE=value, ...) gives a shell at its first prompt."""
    shells = []
    dump = dump_of(DEBIAN, "Planted").path

    def spawn(**variables):
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "TERM": "xterm",
                       "LANG": "C.UTF-8", "PAGER": "", **variables}
        shell = pexpect.spawn(str(JDDR), [str(dump)], env=environment, encoding="utf-8",
                              dimensions=(24, 200), timeout=TIMEOUT_SECONDS)
        shell.delaybeforesend = None
        shells.append(shell)
        expect_prompt(shell)
        return shell

    yield spawn
    for shell in shells:
        shell.close(force=True)


@pytest.fixture
def endless_dump(dump_of, tmp_path):
    """A named pipe with a core that never ends, so that no machine is quick enough to open it."""
    pipe = tmp_path / "endless"
    os.mkfifo(pipe)
    with dump_of(DEBIAN, "Planted").path.open("rb") as core:
        start = core.read(1 << 16)

    def feed():
        with contextlib.suppress(BrokenPipeError), pipe.open("wb", buffering=0) as out:
            out.write(start)
            while True:
                out.write(bytes(1 << 16))
                time.sleep(0.002)

    feeder = threading.Thread(target=feed, daemon=True)
    feeder.start()
    yield pipe
    os.close(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK))  # In case jddr never opened it.
    feeder.join(TIMEOUT_SECONDS)


def answer(shell, keys):
    """Types a line, and gives what is printed after it and before the next prompt."""
    shell.send(keys + "\r")
    shell.expect_exact("\n")
    expect_prompt(shell)
    return shell.before


def exit_status(shell):
    shell.expect(pexpect.EOF)
    shell.close()
    return shell.exitstatus


def test_ctrl_d_and_quit_leave_with_0_even_after_an_error(start):
    shell = start()
    assert "did you mean 'histo'?" in answer(shell, "hsito")
    shell.sendeof()
    assert exit_status(shell) == 0
    shell = start()
    shell.sendline("quit")
    assert exit_status(shell) == 0


def test_tab_completes_commands_structures_fields_and_classes(start):
    shell = start()
    assert "Example: hexdump" in answer(shell, "help hexd\t")
    assert "Fields for CollectedHeap" in answer(shell, "!collectedhea\t Universe::_collectedH\t")
    assert "(-320000)" in answer(shell, "print Planted::sam\t->numb\t")
    assert "Instance fields in Planted$Hashed" in answer(shell, "!j9classsh\tPlanted$Hash\t")


def test_tab_lists_the_choices_and_keeps_the_line(start):
    shell = start()
    shell.send("print Planted::sample->l\t")
    shell.expect(r"large +latin +leaves +letter")
    expect_prompt(shell)
    assert "(-6400000000)" in answer(shell, "arge")


def test_history_is_recalled_and_outlives_the_shell(start, tmp_path):
    shell = start()
    answer(shell, "print 2a")
    assert "(42)" in answer(shell, UP)
    shell.sendeof()
    exit_status(shell)
    assert "(42)" in answer(start(), UP)
    assert (tmp_path / ".jddr_history").stat().st_mode & 0o077 == 0


def test_ctrl_c_at_the_prompt_drops_the_line(start):
    shell = start()
    shell.send("nonsense")
    shell.expect_exact("nonsense")
    wait_for_key(shell)
    shell.sendintr()
    expect_prompt(shell)
    assert answer(shell, "print 7").strip() == "0x0000000000000007 (7)"


def test_a_long_command_shows_progress_and_ctrl_c_stops_only_it(endless_dump, start):
    shell = start()
    shell.sendline(f"open {endless_dump}")
    shell.expect_exact("\x1b[Kunpacking")
    shell.sendintr()
    shell.expect_exact("jddr: interrupted")
    expect_prompt(shell)
    assert "Planted$Node" in answer(shell, "histo")


def test_ctrl_c_ends_a_script_with_130(endless_dump, dump_of):
    arguments = [str(dump_of(DEBIAN, "Planted").path), "--verbose",
                 "-c", f"open {endless_dump}", "-c", "p 7"]
    script = pexpect.spawn(str(JDDR), arguments, encoding="utf-8", timeout=TIMEOUT_SECONDS)
    script.expect_exact("unpacking")
    script.sendintr()
    assert exit_status(script) == 130
    assert "(7)" not in script.before


def test_colour_yields_to_no_color(start):
    assert BOLD in answer(start(), "histo --limit 1")
    assert BOLD not in answer(start(NO_COLOR="1"), "histo --limit 1")


def test_only_an_answer_longer_than_the_screen_is_paged(start):
    shell = start(PAGER="sed s/^/paged:/")
    assert "paged:" not in answer(shell, "print 7")
    assert answer(shell, "help").count("paged:") > 24


def test_leaving_the_pager_early_is_no_error(start):
    shown = answer(start(PAGER="head -n 1"), "hexdump Planted::sample->multiples 1m")
    assert len(shown.strip().splitlines()) == 1
