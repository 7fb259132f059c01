"""What a program planted comes back from its dump, on every VM."""

import pytest
from harness import jddr, jddr_json


def address_of(dump, class_name):
    [found] = jddr_json("objects", dump, "--class", class_name)["objects"]
    return found["address"]


def fields_of(dump, address):
    return {field["name"]: field for field in jddr_json("object", dump, address)["fields"]}


@pytest.fixture
def sample(planted):
    return fields_of(planted.path, address_of(planted.path, "Planted$Sample"))


def test_the_histogram_has_the_planted_counts_with_any_number_of_jobs(planted):
    histogram = jddr_json("histo", planted.path)
    counts = {row["name"]: str(row["instances"]) for row in histogram["classes"]}
    assert planted.program.facts_under("count.").items() <= counts.items()
    assert histogram["total"]["bytes"] == sum(row["bytes"] for row in histogram["classes"])
    assert jddr_json("histo", planted.path, "--jobs", 1) == histogram


def test_live_and_retained_sizes(planted):
    rows = {row["name"]: row for row in jddr_json("histo", planted.path, "--retained")["classes"]}
    nodes = rows["Planted$Node"]
    assert nodes["instances"] == int(planted.program.facts["count.Planted$Node"])
    assert nodes["retained_bytes"] == nodes["bytes"]
    held = rows["Planted$Leaf"]["bytes"] + rows["Planted$Leaf[]"]["bytes"]
    assert rows["Planted$Leaf[]"]["retained_bytes"] == held


def test_regions_account_for_every_byte(planted):
    regions = jddr_json("regions", planted.path)["regions"]
    for region in regions:
        parts = [region[f"{part}_bytes"] for part in ("object", "free", "overhead", "unknown")]
        assert sum(parts) == int(region["end"], 16) - int(region["start"], 16)
        assert region["unknown_bytes"] == 0
    total = jddr_json("histo", planted.path)["total"]
    assert sum(region["object_bytes"] for region in regions) == total["bytes"]


def test_primitive_fields(sample):
    expected = {"flag": True, "tiny": -8, "letter": 0xE9, "small": -1600, "number": -320000,
                "large": -6400000000, "single": 1.5, "wide": -2.25, "inherited": 7, "nothing": None}
    assert {name: sample[name]["value"] for name in expected} == expected


def test_strings_boxes_and_enums(planted, sample):
    texts = {name: jddr_json("object", planted.path, sample[name]["value"])["text"]
             for name in ("latin", "unicode", "hostile")}
    assert texts == {"latin": "café", "unicode": "日本 😀", "hostile": "=1+1\x1b[31m<b>\n"}
    assert (sample["boxed"]["summary"], sample["unit"]["summary"]) == ("4242", "SECONDS")
    assert "\x1b" not in jddr("object", planted.path, sample["hostile"]["value"]).out


def test_arrays(planted, sample):
    arrays = {name: jddr_json("object", planted.path, sample[name]["value"])
              for name in ("empty", "primes", "multiples")}
    assert arrays["empty"]["elements"] == []
    assert arrays["primes"]["elements"] == [2, 3, 5, 7]
    assert arrays["multiples"]["elements"] == list(range(0, 1_500_000, 3))
    assert arrays["multiples"]["bytes"] > 4_000_000


def test_collections_show_their_contents(planted):
    fields = fields_of(planted.path, address_of(planted.path, "Planted$Containers"))
    shown = {name: field["summary"] for name, field in fields.items() if "hidden" not in field}
    assert len(shown) == 20
    for name, summary in shown.items():
        items = sorted(summary.split(" ", 1)[1][1:-1].split(", "))
        is_map = name.endswith(("Map", "table"))
        assert items == (['"a"=1', '"b"=2', '"c"=3'] if is_map else ['"a"', '"b"', '"c"']), name


def test_objects_are_found_by_field_and_by_interface(planted):
    found = jddr_json("objects", planted.path, "--class", "planted$leaf", "--where", "id>10004",
                      "--fields", "id")["objects"]
    assert sorted(each["fields"]["id"] for each in found) == [10005, 10006]
    lists = jddr_json("objects", planted.path, "--class", "java.util.Collection", "--subclasses")
    assert "java.util.LinkedList" in {each["class"] for each in lists["objects"]}


def test_layout_agrees_with_unsafe(planted):
    layout = jddr_json("layout", planted.path, "Planted$Sample")
    offsets = {each["name"]: str(each["offset"]) for each in layout["fields"] if not each["hidden"]}
    assert offsets == planted.program.facts_under("offset.")
    types = {each["type"]: each for each in layout["vm_layout"]["types"]}
    for name, base in planted.program.facts_under("base.").items():
        assert types[name]["array_base"] == int(base)
        assert types[name]["array_scale"] == int(planted.program.facts["scale." + name])


def test_classes_statics_and_loaders(planted):
    [sample] = jddr_json("class", planted.path, "Planted$Sample")["classes"]
    statics = {each["name"]: each["summary"] for each in sample["statics"]}
    assert statics == {"counter": "1234567890123", "label": '"static text"'}
    assert (sample["superclass"], sample["source_file"]) == ("Planted$Base", "Planted.java")
    loaders = jddr_json("loaders", planted.path)
    assert {"name": "Planted$Plugin", "loaders": 3} in loaders["duplicates"]
    assert [each["instances"] for each in loaders["loaders"]
            if each["name"] == "java.net.URLClassLoader"] == [1, 1, 1]


def test_properties_and_flags(planted):
    properties = {each["name"]: each["value"]
                  for each in jddr_json("properties", planted.path)["properties"]}
    assert properties["planted.property"] == "planted value"
    assert properties["java.version"] == planted.program.facts["java.version"]
    assert "planted value" not in jddr("properties", planted.path, "--redact").out
    assert jddr_json("flags", planted.path)["flags"][0]["origin"] != "default"


def test_verify_finds_nothing(planted):
    assert jddr_json("verify", planted.path)["problems"] == []
