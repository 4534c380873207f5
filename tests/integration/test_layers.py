"""tools/layers.py, which tools/lint runs, finds each kind of breach."""

import pytest

import layers
from support import BUILD


@pytest.fixture(scope="module")
def objects():
    return layers.read_symbols(BUILD)


@pytest.mark.parametrize(
    ("function", "source", "call"),
    [
        ("read_clocks", "loop/loop.cpp", "_clock::now"),
        ("read_file", "daemon/file.cpp", "std::filesystem"),
        ("log::write", "log/log.cpp", "spdlog::"),
        ("reports::Zone::named", "reports/zone_names.cpp", "std::filesystem"),
    ],
)
def test_an_impure_call_is_found_through_another_library(objects, function, source, call):
    needed = {name for name in objects[source].defined if name.startswith(f"crosstalk::{function}")}
    found = layers.impurities(objects | {"brand_new/rule.cpp": layers.Symbols(needed=needed)})
    chain = f"brand_new/rule.cpp > {source} must be pure"
    assert any(fault.startswith(chain) and call in fault for fault in found)


def test_includes_across_services_and_around_a_wrapper_are_found(tmp_path):
    sources = {
        "libs/core/time.hpp": '#include "one/own.hpp"\n',
        "services/one/own.hpp": "#include <vector>\n",
        "services/one/web/fine.cpp": '#include "../own.hpp"\n#include "core/time.hpp"\n',
        "services/two/main.cpp": '#include "../one/own.hpp"\n#include <curl/curl.h>\n',
    }
    for name, text in sources.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(layers.stray_includes(tmp_path.resolve())) == [
        "libs/core/time.hpp includes one/own.hpp, which is neither its own nor a library's",
        "services/two/main.cpp includes ../one/own.hpp, which is neither its own nor a library's",
        "services/two/main.cpp includes curl/curl.h; use libs/http_client",
    ]
