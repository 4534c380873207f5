"""The manual's commands run, its settings are the daemons' own, and what it names exists.

test_clients.py runs the pages of the API and crosstalkctl, and test_run.py the local stack's.
"""

import json
import os
import re
import shutil
import subprocess

import pytest

import manual
from stack.base import ROOT
from stack.daemon import DAEMONS, LOGGER, write_config
from stack.sample_sites import FOLDER as SAMPLE_SITES
from support import BUILD, INVENTORY, MANAGER, wait_until, win


def run(page, folder, *, skip=(), **variables):
    """The page's shell blocks in one shell. A daemon only checks its settings, or it would stay."""
    programs = folder / "build/bin"
    if not programs.exists():
        programs.mkdir(parents=True)
        (folder / "config").symlink_to(ROOT / "config")
        (programs / "crosstalkctl").symlink_to(BUILD / "bin/crosstalkctl")
        for name in DAEMONS:
            (programs / name).write_text(f'#!/bin/sh\nexec "{BUILD / "bin" / name}" --check "$@"\n')
            (programs / name).chmod(0o700)
    blocks = [block for block, _ in manual.examples(f"docs/{page}.md", "sh")]
    script = "".join(block for block in blocks if not any(word in block for word in skip))
    variables["PATH"] = f"{programs}:{os.defpath}"
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def sample_sites(sites):
    for file in SAMPLE_SITES.glob("*/*"):
        sites.pages[str(file.relative_to(SAMPLE_SITES))] = file.read_text()
    return sites


def test_the_pages_that_need_the_daemons(world, sample_sites):
    folder = world.folder
    world.database.execute((ROOT / "config/sample-campaigns.sql").read_text())
    world.settings |= sample_sites.settings | {"elk.history": "none"}
    world.start()
    urls = {"API_URL": world[MANAGER].url, "INVENTORY_URL": world[INVENTORY].url}
    world.produce_wins([win(2, 21, "5", timestamp=1773500000000), win(3, 31, "2")])
    wait_until(lambda: world.api("GetValues#", campaign=3).get("total_value"))

    (folder / "invoice.csv").write_text("Date,Campaign,Cost\n2026-03-14,2,0.005\n")
    assert "2026-03-14" in run("reports", folder, **urls)
    ((query, _),) = manual.examples("docs/data.md", "sql")
    assert [row["campaign"] for row in world.database.execute(query)] == ["3"]
    assert "Booked." in run("counting", folder, CROSSTALK_CONFIG=str(folder / "config.json"))

    ((spend, _),) = manual.examples("docs/moving.md", "csv")
    (folder / "spend.csv").write_text(spend.replace("\n7,", "\n2,"))
    assert "1200.495" in world.ctl("import-spend", folder / "spend.csv", "--dry-run")
    tables = {name for row in world.database.execute("SHOW TABLES") for name in row.values()}
    listed = re.findall(r"`(crosstalk_\w+)`", (ROOT / "docs/data.md").read_text())
    assert {name for name in tables if name.startswith("crosstalk_")} <= set(listed)

    assert '"adGroupId":101' in run("ad-groups", folder, skip=["PYTHONPATH"], **urls)

    shutil.copy(SAMPLE_SITES / "example.com/ads.txt", folder)
    request = {"id": "1", "site": {"domain": "example.com", "publisher": {"id": "1001"}}}
    (folder / "bid-request.json").write_text(json.dumps(request))
    question = "/adstxt/check?domain=example.com&system=exchange.example&account=1001"
    wait_until(lambda: world[INVENTORY].request(question).json()["verdict"] != "unknown")
    assert run("ads-txt", folder, **urls).count('"verdict":"authorised"') == 2

    world.produce_wins([win(101, 1, "2.5")])
    (logged,) = wait_until(lambda: list(folder.glob("events/*/101/*.log.gz")))
    (folder / "logs/today/101").mkdir(parents=True)
    (folder / "logs/today/101/wins-0.log.gz").symlink_to(logged)  # Our topic has a longer name.
    (folder / "other.json").write_text("{}")
    bucket = {"S3_URL": "http://127.0.0.1:1", "S3_BUCKET": "events", "GHOST": "127.0.0.1"}
    bucket |= {"AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b"}
    wait_until(lambda: '"2.5"' in run("logging", folder, LOG_DIR="logs", **bucket))


def test_the_crawlers_page(crawl, sample_sites):
    crawl.config().rename(crawl.folder / "config.json")
    shutil.copy(SAMPLE_SITES / "domains.csv", crawl.folder / "top-1m.csv")
    stores = "datastores.read=file\ndatastores.write=console\nfilestore.inputfilename=top-1m.csv\n"
    crawl.properties(stores)
    assert run("crawler", crawl.folder).count(",example.com,exchange.example,1001,DIRECT,") == 2
    assert "recipes.example" in (crawl.folder / "records.csv").read_text()


@pytest.mark.parametrize("page", ["configuration", "store"])
def test_the_pages_that_start_a_daemon(page, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    assert "the settings are valid" in run(page, tmp_path)


def daemon(name, *arguments):
    command = [BUILD / "bin" / name, *arguments]
    variables = {"REGION": "US", "JDBC": "jdbc:mysql://127.0.0.1/db?user=u"}
    variables |= {"UPLOAD_DIR": "in", "GHOST": "127.0.0.1"}  # Or their other settings are not read.
    done = subprocess.run(command, cwd=BUILD, env=variables, capture_output=True, text=True)
    return done.stdout + done.stderr


def defaults_of(name, *arguments):
    return dict(line.split("=", 1) for line in daemon(name, "--defaults", *arguments).splitlines())


@pytest.fixture(scope="module")
def defaults():
    """Of all daemons. Some leave a fallback to another, and outputs' members are not settings."""
    found = sorted((item for name in DAEMONS for item in defaults_of(name).items()), reverse=True)
    merged = {}
    for key, default in found:
        if not key.startswith(("logger.outputs.", "logger.monitor.")):
            assert default in (merged.setdefault(key, default), ""), f"{key} has two defaults"
    return merged


def test_each_setting_is_in_the_manual_with_its_default(defaults):
    rows = list(manual.settings())
    assert {key for keys, _ in rows for key in keys} == set(defaults)
    for keys, documented in rows:
        actual = [word for key in keys for word in manual.words(defaults[key])]
        rest = iter(documented)
        assert all(word in rest for word in actual), f"{keys}: {actual}"
        assert actual or not any(map(str.isdigit, documented)), f"{keys}: none"


def test_each_variable_is_in_the_manual_with_its_default(defaults):
    page = " ".join(manual.words((ROOT / "docs/configuration.md").read_text()))
    assert set(re.findall(r"\$(\w+)", " ".join(defaults.values()))) <= set(page.split())
    source = (ROOT / "libs/daemon/variables.cpp").read_text()
    built_in = re.findall(r'{"([A-Z_]+)", "(.*)"}', source)
    assert built_in
    for name, default in built_in:
        assert re.search(rf"\b{name} [^|]*(\| [^|]*)?{re.escape(default)}\b", page), name


def test_each_member_of_a_log_output_is_in_the_manual():
    keys = defaults_of(LOGGER, ROOT / "config/logger-outputs.json")
    members = {key.split(".")[3] for key in keys if key.count(".") == 3}
    assert "bucket" in members
    assert members <= set(re.findall(r"`(\w+)`", (ROOT / "docs/logging.md").read_text()))


@pytest.mark.parametrize("name", DAEMONS)
def test_a_misspelt_setting_is_refused_and_another_daemons_is_not(name, defaults, tmp_path):
    others = dict.fromkeys(defaults.keys() - defaults_of(name).keys(), "1")
    config = write_config(tmp_path / "config.json", others | {"pasword": "secret"})
    complaint = f"{config}: pasword is not a setting. Write password, or remove it.\n"
    assert daemon(name, "--check", config) == complaint


def test_the_example_of_log_outputs_is_valid(tmp_path):
    ((example, _),) = manual.examples("docs/logging.md", "json")
    (config := tmp_path / "config.json").write_text(example)
    assert "the settings are valid" in daemon(LOGGER, "--check", config)


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in manual.links(page):
        assert target.exists()
        assert not heading or heading in manual.headings(target)
    for path in re.findall(r"`((?:config|libs|services|tests|tools)/[\w./-]*)`", page.read_text()):
        assert (ROOT / path).exists() or "NAME" in path
