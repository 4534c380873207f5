"""One MariaDB and one Kafka for the session; a database, topics and ports for each test."""

import os
import secrets
import tempfile
from pathlib import Path

import pytest

from crawling import Crawls, Sites
from stack import opensearch
from stack.kafka import Kafka
from stack.mariadb import MariaDb
from stack.mysql import MySql
from stack.ports import PortBlock
from support import World


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("also_on_mysql") and "world" in metafunc.fixturenames:
        metafunc.parametrize("database_server", ["mariadb", "mysql"], indirect=True)


@pytest.fixture(scope="session")
def server_ports():
    block = PortBlock()
    yield block
    block.release()


@pytest.fixture(scope="session")
def mariadb_server(tmp_path_factory, server_ports):
    server = MariaDb(tmp_path_factory.mktemp("mariadb"), server_ports.take(), secrets.token_hex(16))
    yield server
    server.kill()


@pytest.fixture(scope="session")
def mysql_server(tmp_path_factory, server_ports):
    if not MySql.program.exists():
        pytest.skip("MySQL is absent: tools/setup --mysql needs micromamba on the PATH")
    server = MySql(tmp_path_factory.mktemp("mysql"), server_ports.take(), secrets.token_hex(16))
    yield server
    server.kill()


@pytest.fixture
def database_server(request):
    name = getattr(request, "param", os.environ.get("CROSSTALK_DATABASE", "mariadb"))
    return request.getfixturevalue(f"{name}_server")


@pytest.fixture(scope="session")
def kafka_server(tmp_path_factory, server_ports):
    server = Kafka(tmp_path_factory.mktemp("kafka"), server_ports.take(), server_ports.take())
    yield server
    server.kill()


@pytest.fixture(scope="session")
def search_server(server_ports):
    if not opensearch.HOME.exists():
        pytest.skip("OpenSearch is absent: tools/setup --opensearch needs micromamba on the PATH")
    with tempfile.TemporaryDirectory(prefix="crosstalk-opensearch-") as folder:
        server = opensearch.OpenSearch(Path(folder), server_ports.take(), server_ports.take())
        server.start()
        yield server
        server.kill()


@pytest.fixture
def world(tmp_path, database_server, kafka_server):
    world = World(tmp_path, database_server, kafka_server)
    yield world
    world.close()


@pytest.fixture
def sites(tmp_path):
    sites = Sites(tmp_path)
    yield sites
    sites.close()


@pytest.fixture
def crawl(tmp_path, sites):
    return Crawls(tmp_path, sites)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Shows the end of each daemon's log beside a failure."""
    report = yield
    if report.failed and (world := item.funcargs.get("world")):
        for name, daemon in world.daemons.items():
            report.sections.append((name, "\n".join(daemon.log().splitlines()[-40:])))
    return report
