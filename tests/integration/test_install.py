"""`cmake --install`, and examples/ as another project."""

import re
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from stack.base import ROOT
from stack.daemon import DAEMONS
from support import BUILD


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def configure_examples(folder, *options):
    run("cmake", "-G", "Ninja", "-S", ROOT / "examples", "-B", folder, *options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def test_the_installed_programs_need_nothing_from_the_checkout(prefix, tmp_path):
    programs = {program.name for program in prefix.glob("bin/*")}
    assert programs == {*DAEMONS, "crosstalkctl", "crosstalk-parquet"}
    assert run("ldd", prefix / "bin/crosstalk-parquet").count(f"=> {prefix}") == 2

    file = tmp_path / "clicks_processed_dk_202205271100_1-1_0.parquet"
    pq.write_table(pa.table({"device_settings": [{"user_agent": "Mozilla"}] * 3}), file)
    assert run(prefix / "bin/crosstalkctl", "counts", file, env={}).endswith(",Mozilla,clicks,3\n")


def test_another_project_finds_the_libraries_and_adds_a_log_output(prefix, tmp_path):
    sanitizers = re.search("CROSSTALK_SANITIZE:STRING=(.+)", (BUILD / "CMakeCache.txt").read_text())
    flags = f"-fsanitize={sanitizers[1]}" if sanitizers else ""
    configure_examples(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_FLAGS={flags}")
    run("cmake", "--build", tmp_path)

    assert run(tmp_path / "list-sellers", input="A.example, 7, direct") == "a.example 7 DIRECT\n"
    spend = run(tmp_path / "spend-output", cwd=tmp_path)
    assert spend == "coffee spent 0.00125\nshoes spent 0.0055\n"
    assert (tmp_path / "logs/BID.log").read_text() == "BID\tshoes\t4\n"


@pytest.mark.parametrize("with_logger", [True, False])
def test_a_project_that_fetches_ours_gets_no_programs_tests_or_flags(tmp_path, with_logger):
    source = ["-DCROSSTALK_GIT_URL=-", f"-DFETCHCONTENT_SOURCE_DIR_CROSSTALK={ROOT}"]
    configure_examples(tmp_path, *source, f"-DCROSSTALK_LOGGER={with_logger}")
    plan = run("ninja", "-C", tmp_path, "-t", "commands").replace(str(ROOT), "")
    assert "/libs/adstxt/file.cpp" in plan
    assert ("/libs/logger/logger.cpp" in plan) == with_logger
    assert not re.search("-Werror|/services/|/tools/|/tests/|mysql", plan)
