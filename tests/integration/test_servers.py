"""The private MariaDB and Kafka that everything else stands on."""

import psutil
import pymysql
import pytest

from stack.base import HOST, StackError
from stack.mariadb import MariaDb
from stack.ports import PortBlock


def test_kafka_gives_back_what_was_produced(world):
    world.kafka.create_topic(world.wins_topic, partitions=2)
    world.produce_wins(["first", "second"], partition=1)
    records = world.kafka.read(world.wins_topic)
    assert [(r.partition(), r.value()) for r in records] == [(1, b"first"), (1, b"second")]


def test_servers_listen_only_on_loopback(world):
    for server in (world.kafka, world.mariadb):
        sockets = psutil.Process(server.pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {HOST}


@pytest.mark.parametrize("user", ["root", "crosstalk", "mysql", "anyone"])
def test_mariadb_refuses_a_login_without_the_password(world, user):
    with pytest.raises(pymysql.OperationalError, match="Access denied"):
        pymysql.connect(host=HOST, port=world.mariadb.port, user=user)


def test_an_error_late_in_a_script_is_raised(world):
    with pytest.raises(pymysql.ProgrammingError, match="no_such_table"):
        world.database.execute("SELECT 1; SELECT * FROM no_such_table")


def test_rows_outlive_a_crash_of_mariadb(world):
    campaign = world.add_campaign(name="Shoes")
    world.add_banner(campaign)
    world.add_video(campaign)
    world.mariadb.kill()
    world.mariadb.start()
    assert world.database.execute("SELECT name FROM campaigns") == [{"name": "Shoes"}]


def test_a_busy_port_is_named(world, tmp_path):
    folder = tmp_path / "a folder, with spaces"
    folder.mkdir()
    with pytest.raises(StackError, match=f"mariadb needs port {world.mariadb.port}, which is in"):
        MariaDb(folder, world.mariadb.port, "secret").start()


def test_stacks_that_start_together_get_different_ports():
    blocks = [PortBlock() for _ in range(100)]
    assert len({block.take() for block in blocks}) == len(blocks)
    for block in blocks:
        block.release()
