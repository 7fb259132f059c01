"""The pages of `report` and `triage -o` in a browser, and the summary in Markdown."""

import os
import re
import shutil
from types import SimpleNamespace

import pytest
from harness import (DEBIAN, ROOT, Program, hotspot_params, jddr, jddr_json, kernel_writes_cores,
                     openj9_params, since)
from harness.browser import Browser
from harness.staging import stage_crash, stage_hang

MARKUP = "</script><img src=x onerror=alert(1)>"
HEAP_SECTIONS = ["Leak suspects", "Dominators", "Classes", "Threads"]
needs_cores = pytest.mark.skipif(not kernel_writes_cores(), reason="the kernel writes no cores")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("reports")
    yield made
    shutil.rmtree(made)


@pytest.fixture(scope="module")
def chromium(folder):
    started = Browser(folder / "profile")
    yield started
    started.driver.quit()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.errors() == []
    assert chromium.value("performance.getEntriesByType('resource').length") == 0


def page_of(dump, *options, status=0, folder=None):
    page = (folder or dump.parent) / "report.html"
    jddr("report", dump, "-o", page, *options, status=status)
    assert page.stat().st_size < 5_000_000
    return page


@pytest.fixture(scope="module")
def leak(folder):
    with Program(DEBIAN, "Leak", folder / "leak") as program:
        early, sessions = program.folder / "early.hprof", int(program.facts["sessions"])
        program.jcmd("GC.heap_dump", str(early))
        program.send("grow")
        program.read_facts()
        core = program.dump()
    return SimpleNamespace(early=early, core=core, sessions=sessions, page=page_of(core))


@pytest.fixture(scope="module")
def locks(dump_of):
    return dump_of(DEBIAN, "Locks", options=["-Xmx32m", "-Dmarkup=" + MARKUP]).path


def test_a_leak_is_followed_from_its_suspect_to_its_fields(browser, leak):
    browser.open(leak.page)
    assert browser.texts("nav a")[:7] == [*HEAP_SECTIONS, "Off the heap", "Regions", "Last events"]
    suspect = browser.texts(".suspect")[0]
    assert "static Leak.CACHE" in suspect and "Holds" in suspect and "Leak$Session" in suspect

    browser.click(".suspect td a", "Leak$Session")

    assert browser.texts("aside h2") == ["Leak$Session"]
    assert f"{2 * leak.sessions:,} objects" in browser.texts("aside dd")[0]
    address = re.search(r"at (0x\w+)", browser.texts("aside p")[0])[1]
    assert browser.texts("aside .members dt") == [
        each["name"] for each in jddr_json("object", leak.core, address)["fields"]]
    assert [step.split()[-1] for step in browser.texts("aside .path li")[1:]] == [
        each["address"] for each in jddr_json("path", leak.core, address)["path"]]
    retained = jddr_json("histo", leak.core, "--of-sql", f"select {int(address, 16)}")["classes"]
    assert [(row["name"], f"{row['instances']:,}") for row in retained] == list(zip(
        browser.texts("aside td:nth-child(1)"), browser.texts("aside td:nth-child(2)")))


def test_back_leaves_a_tile_and_each_view_has_an_address(browser, leak):
    browser.open(leak.page)
    share, title = browser.value(
        "((tile, all) => [tile.offsetWidth * tile.offsetHeight / all.offsetWidth / "
        "all.offsetHeight, tile.title])(document.querySelector('.treemap a'), "
        "document.querySelector('.treemap'))")
    assert 100 * share == pytest.approx(float(title.split()[-1][:-1]), abs=1)

    browser.click(".treemap a", "class Leak")
    upper = browser.texts(".crumbs > *")
    browser.click(".treemap a", "table: ")
    lower, address = browser.texts(".crumbs > *"), browser.value("location.hash")
    assert [each.split(":")[0] for each in lower[-2:]] == ["CACHE", "table"]
    browser.click(".treemap a", "× ")  # A leaf, of many objects.
    assert "The largest of them" in browser.texts("aside h3")

    for _ in range(2):
        browser.driver.back()
    assert browser.texts(".crumbs > *") == upper
    browser.driver.back()
    assert (len(browser.texts(".crumbs > *")), browser.texts("aside")) == (1, [])
    browser.open(leak.page, address)
    assert browser.texts(".crumbs > *") == lower
    assert browser.texts("aside h2") == ["java.util.HashMap$Node[]"]
    browser.open(leak.page, "#map=x&flame=-1&by=constructor&sort=9&panel=tile-1e9&at=%22")
    assert browser.texts("aside h2") == ["Not on this page"]


def test_the_keyboard_alone_reaches_a_tile_and_comes_back(browser, leak):
    browser.open(leak.page)
    assert browser.press("TAB", "TAB") == "Dominators"
    first = browser.press("ENTER", "TAB")
    assert first == browser.texts(".treemap a")[0]
    assert browser.press("ARROW_RIGHT") == browser.texts(".treemap a")[1]
    assert browser.press("ENTER") == browser.texts("aside h2")[0]

    browser.press("ESCAPE")

    assert browser.texts("aside") == []
    assert browser.value("document.activeElement.matches('.treemap a')")
    browser.press("TAB")  # The whole picture is one stop.
    assert browser.value("document.activeElement.matches('#classes input')")


def test_the_histogram_is_grouped_sorted_and_filtered(browser, leak):
    def first_row():
        return browser.texts("#classes tbody td")[:2]

    def expected(*options, key="bytes"):
        row = max(jddr_json("histo", leak.core, *options)["classes"], key=lambda each: each[key])
        return [row["name"], f"{row['instances']:,}"]

    browser.open(leak.page)
    assert first_row() == expected("--live")
    browser.click(".choice a", "All")
    assert first_row() == expected() and "Dead objects" in browser.texts("#classes p")[0]
    browser.click("#classes th button", "Objects")
    assert first_row() == expected(key="instances")
    for grouping in ("Package", "Loader"):
        browser.click(".choice a", grouping)
        assert first_row() == expected("--group-by", grouping.lower(), key="instances")
    browser.click(".choice a", "Class")
    browser.find("#classes input").send_keys("LEAK*sess")
    assert first_row() == ["Leak$Session", f"{2 * leak.sessions:,}"]
    browser.find("#classes input").send_keys("x")
    assert browser.texts(".no-match") == ['No class matches "LEAK*sessx".']


def test_a_phone_shows_whole_class_names_and_needs_no_scrolling_sideways(browser, leak, locks):
    for page in (page_of(locks), leak.page):
        browser.open(page, width=375)
        assert browser.value("document.documentElement.scrollWidth") <= 375
    assert browser.value("document.querySelector('#classes tbody td').offsetWidth") > 300
    browser.click("#classes tbody a")
    assert browser.texts("main") == [] and browser.texts("aside h2") == ["byte[]"]
    assert browser.value("(({scrollWidth: all, clientWidth: seen}) => all - seen)"
                         "(document.querySelector('aside'))") == 0


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_text_has_enough_contrast(browser, leak, locks, scheme):
    for page, view in ((leak.page, "#panel=tile-1"), (page_of(locks), "")):
        browser.open(page, view, scheme=scheme)
        ratio, text = browser.worst_contrast()
        assert ratio >= 4.5, text


def test_paper_has_the_treemap_and_the_stacks(browser, leak):
    browser.open(leak.page)
    text = browser.printed_text()
    assert "table: HashMap$Node[]" in text
    assert "at Leak.main(Leak.java:" in text and "at java.lang.ref.ReferenceQueue.remove(" in text


def test_a_hang_leads_with_who_waits_for_whom(browser, locks):
    browser.open(page_of(locks))
    assert browser.texts("nav a")[:2] == ["Hangs", "Threads"]
    assert len(browser.texts(".wait-graph")) == 3
    graph = browser.texts(".wait-graph")[0]
    assert "waits for monitor-1 (monitor Locks$Fork)" in graph
    assert re.search(r"\(Locks.java:\d+\)", graph)
    assert len(browser.texts(".hang:first-of-type .arrow")) == graph.count("waits for")

    browser.click("a.party", "monitor-1")

    assert browser.texts("aside h2") == ["monitor-1"]
    assert any(line.startswith("- waiting to lock") for line in browser.texts("aside li"))


def test_text_from_a_dump_stays_text(browser, locks):
    browser.open(page_of(locks))
    assert MARKUP in browser.texts("#verdict")[0] and browser.value("document.images.length") == 0
    assert "onerror" not in page_of(locks, "--redact").read_text()


@needs_cores
@pytest.mark.parametrize("how, wait", [("upgrade", "(write lock)"), ("deadOwner", ", ended"),
                                       ("futures", "the pool's queued tasks")])
def test_a_hang_that_is_no_cycle_is_drawn_too(browser, how, wait, tmp_path):
    browser.open(page_of(stage_hang(DEBIAN, tmp_path, how).dump))
    assert wait in browser.texts(".waits")[0]


@pytest.mark.parametrize("vm", hotspot_params(releases=since(21)))
def test_a_virtual_thread_with_no_name_goes_by_its_id(browser, vm, dump_of):
    dump = dump_of(vm, "Virtual", args=["unnamed"], options=["-Xmx32m"], release=21).path
    ids = [each["id"] for each in jddr_json("threads", dump, "--virtual")["threads"]
           if each["virtual"]]
    browser.open(page_of(dump))
    assert {f"#{each}" for each in ids} >= set(browser.texts("a.party b")) != set()
    assert any(f"#{ids[0]}" in each for each in browser.texts(".stacks a"))
    assert not any('""' in each for each in browser.texts("h1, h3, li"))


@needs_cores
def test_a_crash_leads_with_its_evidence_and_a_fleet_groups_it(browser, tmp_path):
    dumps = [stage_crash(DEBIAN, tmp_path / "fleet" / str(index), how).dump
             for index, how in enumerate(["write", "write", "doubleFree"])]
    browser.open(page_of(dumps[0], folder=tmp_path))
    assert browser.texts("nav a")[:2] == ["Crash", "Last events"]
    frames = browser.texts("#guilty > .stack li")
    assert re.search(r"storeInline\(.*incidents.cpp:\d+ \[inlined]", frames[2])
    assert re.search(r"storeAnswer\(.*incidents.cpp:\d+", frames[3])
    assert any(re.search(r"libjvm.so.*\+0x", each) for each in frames)
    assert not any("in no module" in each for each in frames)

    page = tmp_path / "fleet.html"
    groups = jddr_json("triage", tmp_path / "fleet", "-o", page)["groups"]
    browser.open(page)
    assert browser.texts("h1") == ["3 dumps with 2 signatures"]
    assert browser.texts("section h2") == [each["signature"] for each in groups]
    browser.click("section a", str(dumps[2]))
    assert "free()" in browser.texts("aside")[0]


@pytest.mark.parametrize("vm", openj9_params())
def test_the_page_of_an_openj9_core(browser, vm, dump_of):
    browser.open(page_of(dump_of(vm, "Leak").path))
    assert browser.texts("nav a")[:6] == [*HEAP_SECTIONS, "Off the heap", "Regions"]
    assert "static Leak.CACHE" in browser.texts(".suspect")[0]


def test_the_page_of_a_heap_dump(browser, leak, tmp_path):
    browser.open(page_of(leak.early, folder=tmp_path))
    assert browser.texts("nav a") == [*HEAP_SECTIONS, "Not shown"]
    assert "static Leak.CACHE" in browser.texts(".suspect")[0]


def test_the_page_of_a_cut_core_says_each_loss_once(browser, leak, tmp_path):
    cut = shutil.copy(leak.core, tmp_path / "cut")
    os.truncate(cut, os.path.getsize(cut) // 4)
    browser.open(page_of(cut, status=4))
    assert "This report is partial" in browser.texts("#verdict")[0]
    losses = browser.texts("#diagnostics li")
    assert 0 < len(losses) == len({re.sub(r"\d\w*", "", each) for each in losses}) < 15


def test_the_page_of_a_minidump_with_no_heap(browser, tmp_path):
    dump = ROOT.parent / "shared" / "public-dumps" / "rust-minidump" / "test.dmp"
    if not dump.exists():
        pytest.skip("../shared/public-dumps is absent")
    browser.open(page_of(dump, status=4, folder=tmp_path))
    assert browser.texts("nav a") == ["Crash", "Not shown"]
    assert "EXCEPTION_ACCESS_VIOLATION" in browser.texts("h1")[0]
    assert "test_app.exe+0x" in browser.texts("#guilty li")[1]


@pytest.mark.parametrize("count", [100, pytest.param(10_000, marks=pytest.mark.matrix)])
def test_a_recursion_is_folded_and_threads_are_merged(browser, count, tmp_path):
    with Program(DEBIAN, "Throng", tmp_path, args=[count]) as program:
        page = page_of(program.dump())
    browser.open(page, "#thread=deep")
    browser.click(".stacks a", "deep")
    assert "... a recursion: the 1 line above, 200,000 times" in browser.texts("aside li")

    browser.open(page, "#thread=wanderer")
    note = browser.texts("#threads .left-out")
    left_out = int(re.search(r"out ([\d,]+)", note[0])[1].replace(",", "")) if note else 0
    browser.click(".flame a", "Throng.wander")
    assert browser.value("document.querySelector('.flame a').title") == (
        f"Throng.wander: {count - left_out:,} threads")
    assert {"Throng.left", "Throng.right"} < set(browser.texts(".flame a"))


def test_growth_is_shown_since_a_dump_or_a_saved_histogram(browser, leak, tmp_path):
    saved = tmp_path / "before.JSON"
    saved.write_text(jddr("histo", leak.early, "--live", "--json").out)
    for earlier in (leak.early, saved):
        browser.open(page_of(leak.core, "--baseline", earlier, folder=tmp_path))
        assert browser.texts("nav a")[0] == "Growth"
        rows = browser.texts("#growth tbody tr")
        assert any(row.startswith(f"Leak$Session+{leak.sessions:,}") for row in rows)
        assert ("Leak.CACHE" in rows[0]) == (earlier == leak.early)
    jddr("report", leak.core, "-o", tmp_path / "none.html", "--baseline", "absent", status=3)
    jddr("report", leak.core, "-o", leak.early, "--baseline", leak.early, status=2)
    assert not (tmp_path / "none.html").exists()


def test_the_summary_in_markdown_is_short_and_names_the_cause(leak, locks):
    text = jddr("report", leak.core, "--markdown", "--baseline", leak.early).out
    assert "static Leak.CACHE" in text and "since the baseline: +" in text
    assert len(text.splitlines()) < 100
    text = jddr_json("report", locks, "--markdown")["markdown"]
    assert text.startswith("## jddr: a hang\n") and "Locks.java:" in text
    assert MARKUP in text and "<" not in re.sub(r"(?s)(`+).*?\1", "", text)
