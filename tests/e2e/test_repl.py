"""The interactive shell, through a pseudo-terminal."""

import os

import pexpect
import pytest
from harness import DEBIAN, JDDR

PROMPT = "jddr> "
UP = "\x1b[A"
BOLD = "\x1b[1m"
# Every zero byte matches and none is so aligned.
SLOW_SEARCH = "find 0x00,,,999999999999999,0,1"
# Enough zeros for that search to last well past the second after which progress is shown.
LARGE_HEAP = ["-Xms2g", "-Xmx2g"]


@pytest.fixture
def start(dump_of, tmp_path):
    """start([DUMP], VARIABLE=value, ...) gives a shell at its first prompt."""
    shells = []

    def spawn(dump=dump_of(DEBIAN, "Planted").path, **variables):
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "TERM": "xterm",
                       "LANG": "C.UTF-8", "PAGER": "", **variables}
        shell = pexpect.spawn(str(JDDR), [str(dump)], env=environment, encoding="utf-8",
                              dimensions=(24, 200), timeout=120)
        shells.append(shell)
        shell.expect_exact(PROMPT)
        return shell

    yield spawn
    for shell in shells:
        shell.close(force=True)


@pytest.fixture
def large_dump(dump_of):
    return dump_of(DEBIAN, "Planted", options=LARGE_HEAP).path


def answer(shell, keys):
    """Types a line, and gives what is printed after it and before the next prompt."""
    shell.send(keys + "\r")
    shell.expect_exact("\n")
    shell.expect_exact(PROMPT)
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
    shell.expect_exact(PROMPT)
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
    shell.sendintr()
    shell.expect_exact(PROMPT)
    assert answer(shell, "print 7").strip() == "0x0000000000000007 (7)"


def test_a_long_command_shows_progress_and_ctrl_c_stops_only_it(start, large_dump):
    shell = start(large_dump)
    shell.sendline(SLOW_SEARCH)
    shell.expect(r"Searching memory \[#* *\] \d+%")
    shell.sendintr()
    shell.expect_exact("jddr: interrupted")
    shell.expect_exact(PROMPT)
    assert "Planted$Node" in answer(shell, "histo")


def test_ctrl_c_ends_a_script_with_130(large_dump):
    arguments = [str(large_dump), "--verbose", "-c", SLOW_SEARCH, "-c", "p 7"]
    script = pexpect.spawn(str(JDDR), arguments, encoding="utf-8", timeout=120)
    script.expect_exact("Searching memory")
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
