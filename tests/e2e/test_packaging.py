"""The installed libraries, as a user's own CMake project sees them."""

import shutil

import pytest
from harness import DEBIAN, JDDR, ROOT, jddr, output_of

RELEASED = [line for line in (ROOT / "tests/e2e/released/headers.txt").read_text().splitlines()
            if line and not line.startswith("#")]
EXAMPLES = {
    "current": ROOT / "examples" / "largest_lists",
    # The example as 0.1.0 shipped it. It stands for its users' code, so it is never edited.
    "released": ROOT / "tests" / "e2e" / "released" / "largest_lists",
}
HEADER_PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(headers LANGUAGES CXX)
find_package(jddr REQUIRED)
file(GLOB sources *.cpp)
add_library(headers OBJECT ${sources})
target_link_libraries(headers PRIVATE jddr::shell)
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output_of("cmake", "--install", JDDR.parents[1], "--prefix", folder)
    yield folder
    shutil.rmtree(folder)


def build(project, folder, prefix):
    output_of("cmake", "-S", project, "-B", folder, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", folder)


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_example_builds_against_the_installed_libraries(example, prefix, tmp_path, dump_of):
    dump = dump_of(DEBIAN, "Planted").path
    build(EXAMPLES[example], tmp_path, prefix)

    address, _, size = output_of(tmp_path / "largest_lists", dump).split()[:3]

    def lists(condition):
        return jddr("objects", dump, "--class", "java.util.ArrayList", "--where", condition,
                    "--csv").out.splitlines()[1:]

    assert any(row.startswith(address + ",") for row in lists(f"size={size}"))
    assert lists(f"size>{size}") == []


# In one order and then the other, a header that leans on a neighbour comes before it once.
@pytest.mark.parametrize("units", [
    pytest.param([RELEASED, RELEASED[::-1]], id="together"),
    pytest.param([[header] for header in RELEASED], id="alone", marks=pytest.mark.matrix)])
def test_every_released_header_still_compiles(units, prefix, tmp_path):
    assert len(RELEASED) >= 293
    assert [each for each in RELEASED if not (prefix / "include/jddr" / each).is_file()] == []
    (tmp_path / "CMakeLists.txt").write_text(HEADER_PROJECT)
    for number, headers in enumerate(units):
        (tmp_path / f"unit{number}.cpp").write_text(
            "".join(f'#include "{header}"\n' for header in headers))

    build(tmp_path, tmp_path / "build", prefix)

    assert len(list(tmp_path.rglob("unit*.cpp.o"))) == len(units)
