"""The manual's commands run, and its links lead somewhere.

test_clients.py runs the pages of the API and crosstalkctl, and test_run.py the local stack's.
"""

import json
import os
import shutil
import subprocess

import pytest

import manual
from stack.base import ROOT
from stack.daemon import DAEMONS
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
    ((query, _),) = manual.examples("docs/counting.md", "sql")
    assert [row["campaign"] for row in world.database.execute(query)] == ["3"]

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


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in manual.links(page):
        assert target.exists()
        assert not heading or heading in manual.headings(target)
