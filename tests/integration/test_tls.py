"""TLS and SASL against a real Kafka and a real MariaDB, and TLS on the daemons' own ports."""

import json
import shutil
import socket
import subprocess
from decimal import Decimal

import pytest

from crosstalk_client import Client, Unreachable
from logger_support import lines_in
from secure_servers import (
    KAFKA_PASSWORD,
    KAFKA_USER,
    OTHER_NAME,
    Authority,
    SecureKafka,
    SecureMariaDb,
)
from stack.base import HOST
from stack.console_socket import ConsoleSocket
from stack.daemon import LOGGER, write_config
from stack.ports import PortBlock
from support import BUILD, CONSUMER, MANAGER, STORE, World, wait_until, win


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("ours"))


@pytest.fixture(scope="module")
def stranger(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("theirs"))


@pytest.fixture(scope="module")
def servers(tmp_path_factory, authority):
    ports = PortBlock()
    mariadb = SecureMariaDb(tmp_path_factory.mktemp("mariadb"), ports, authority)
    kafka = SecureKafka(tmp_path_factory.mktemp("kafka"), ports, authority)
    try:
        kafka.start(wait=False)
        mariadb.start()
        for user, need in (("encrypted", "SSL"), ("certified", "X509")):
            mariadb.database("mysql").execute(
                f"CREATE USER {user}@'{HOST}' IDENTIFIED BY 'mysql-s3cret' REQUIRE {need};"
                f"GRANT ALL ON *.* TO {user}@'{HOST}'"
            )
        kafka.wait_ready()
        kafka.add_scram_user()
        yield mariadb, kafka
    finally:
        mariadb.kill()
        kafka.kill()
        ports.release()


@pytest.fixture
def secure(tmp_path, servers):
    world = World(tmp_path, *servers)
    yield world
    world.close()
    for name, daemon in world.daemons.items():
        assert "s3cret" not in daemon.log(), name


def jdbc(world, options, user="encrypted", host=HOST, password="mysql-s3cret"):
    place = f"{host}:{world.database.port}/{world.database.name}"
    return f"jdbc:mysql://{place}?user={user}&password={password}&{options}"


def kafka(world, authority, mechanism=None, host=HOST, password=KAFKA_PASSWORD, identity=None):
    protocol = "SASL_SSL" if mechanism else "SSL"
    properties = {"security.protocol": protocol, "ssl.ca.location": authority.file}
    if mechanism:
        login = {"sasl.username": KAFKA_USER, "sasl.password": password}
        properties |= {"sasl.mechanism": mechanism, **login}
    if identity:
        properties |= {"ssl.certificate.location": identity[0], "ssl.key.location": identity[1]}
    brokers = f"{host}:{world.kafka.ports[protocol]}"
    return {"kafka.brokers": brokers, "kafka.properties": properties}


def https(authority, name="daemons", **options):
    certificate, key = authority.issue(name, **options)
    return {"tls.certificate_file": certificate, "tls.key_file": key, "tls.ca_file": authority.file}


def attempt(world, *arguments):
    """What crosstalkctl prints, or nothing if it fails, as it may while Kafka is slow to answer."""
    try:
        return world.ctl(*arguments)
    except AssertionError as failure:
        print(failure)
        return ""


def test_every_daemon_does_its_work_with_all_links_under_tls(secure, authority):
    world = secure
    certificate, key = authority.issue("client")
    options = f"sslMode=VERIFY_IDENTITY&serverSslCert={authority.file}"
    world.settings |= kafka(world, authority, "SCRAM-SHA-512") | https(authority)
    world.settings |= {
        "mysql.login": jdbc(world, f"{options}&sslCert={certificate}&sslKey={key}", "certified"),
        "password": "http-s3cret",
        "inventory.host": HOST,
        "log.level": "debug",
        "logger.topics": [world.wins_topic],
        "aggregator.window_ms": 1000,
    }
    campaign = world.add_campaign(total_budget=5)
    banner = world.add_banner(campaign)
    world.start()
    manager = world[MANAGER]
    assert manager.url.startswith("https://")

    # A group's reader, and a writer that waits.
    world.produce_wins([win(campaign, banner, "500"), "nonsense"])
    with Client(manager.url, "http-s3cret", ca_file=authority.file) as client:
        wait_until(lambda: client.spend(campaign).total == Decimal("0.5"), "the wins")
    wait_until(lambda: len(lines_in(world.folder / "events")) >= 2, "the logged records")
    wait_until(lambda: world.kafka.read(world.dead_letter_topic), "the dead letter")
    wait_until(lambda: "nonsense" in attempt(world, "dead-letters"), "a scan of it", 120)

    # The manager's calls to two daemons, the gate's writer, and the aggregator's transactions.
    account = json.dumps({"dailyBudget": 1, "itemPrice": 0.2})
    assert manager.request("/budget/101", account, method="PUT").status == 200
    wait_until(lambda: manager.request("/inventory", '{"adGroupId":101}').text == "true")
    wait_until(lambda: world.kafka.read(world.predicted_topic), "a window's sum", 60)

    wait_until(lambda: '"ok":true' in attempt(world, "--json", "doctor"), "the doctor", 120)
    assert manager.request("/report?by=campaign").json()["rows"][0]["wins"] == 1
    world.ctl("health", MANAGER, "--ready")


@pytest.mark.parametrize("mechanism", [None, "PLAIN", "SCRAM-SHA-256"])
def test_the_other_ways_to_log_in_to_kafka(secure, authority, mechanism):
    secure.produce_wins([record := win(1, 1, "2")])
    identity = None if mechanism else authority.issue("client")
    settings = kafka(secure, authority, mechanism, identity=identity)
    secure.start(LOGGER, settings=settings | {"logger.topics": [secure.wins_topic]})
    wait_until(lambda: lines_in(secure.folder / "events") == [f"{secure.wins_topic}\t{record}"])


def test_a_refusal_by_or_of_kafka_names_its_cause(secure, authority, stranger):
    wrong = "wrong-s3cret"
    cases = {
        "unable to get local issuer certificate": kafka(secure, stranger, "PLAIN"),
        "hostname mismatch": kafka(secure, authority, "PLAIN", host=OTHER_NAME),
        "Invalid username or password": kafka(secure, authority, "PLAIN", password=wrong),
        "invalid credentials": kafka(secure, authority, "SCRAM-SHA-512", password=wrong),
        "alert": kafka(secure, authority),
    }
    for number, (cause, settings) in enumerate(cases.items()):
        port = {"consumer.http_port": secure.spare_port()}
        consumer = secure.define(CONSUMER, settings | port, f"consumer-{number}")
        consumer.start(wait=False)
        wait_until(lambda: cause in consumer.log(), cause)  # noqa: B023
        assert not consumer.is_ready()
        consumer.kill()

    secure.settings |= cases["invalid credentials"]

    def doctor_names_it():  # A busy broker can be too slow for it.
        found = secure.ctl("doctor", status=5)
        assert "s3cret" not in found
        return "invalid credentials" in found

    wait_until(doctor_names_it, timeout_s=120)


def test_the_modes_of_a_jdbc_url(secure, authority, stranger):
    def connect(options, status=0, **login):
        secure.settings["mysql.login"] = jdbc(secure, options, **login)
        output = secure.ctl("campaigns", "export", status=status)
        assert "s3cret" not in output
        return output

    # This account is let in only under TLS.
    for options in ("", "useSSL=true", "requireSSL=true", "sslMode=required"):
        connect(options, host=OTHER_NAME)
    for options in ("useSSL=false", "sslMode=DISABLED&requireSSL=true"):
        assert "Access denied" in connect(options, 1)

    ours, theirs = (f"&serverSslCert={each.file}" for each in (authority, stranger))
    for mode in ("sslMode=VERIFY_CA", "sslMode=VERIFY_IDENTITY", "verifyServerCertificate=true"):
        connect(mode + ours)
        assert "certificate" in connect(mode + theirs, 3)
        assert "certificate" in connect(mode, 3)  # The system does not know our authority.
        assert "hostname" in connect(mode + ours, 3, host=OTHER_NAME).lower().replace(" ", "")
    assert "Access denied" in connect(ours, 1, password="wrong-s3cret")
    assert "Access denied" in connect(ours, 1, user="certified")


def test_a_mysql_without_tls_is_used_only_if_the_url_allows_it(world, authority):
    if world.database.execute("SHOW VARIABLES LIKE 'have_ssl'")[0]["Value"] == "YES":
        pytest.skip("this MariaDB makes a certificate of its own")
    for options, status in {
        "sslMode=PREFERRED": 0,
        "sslMode=REQUIRED": 1,
        "requireSSL=yes": 1,
        f"sslMode=VERIFY_CA&serverSslCert={authority.file}": 3,
    }.items():
        world.settings["mysql.login"] = f"{world.database.jdbc}&{options}"
        output = world.ctl("campaigns", "export", status=status)
        assert ("the server does not" in output) == (status != 0)


def test_https_serves_what_http_does_and_refuses_the_rest(world, authority, stranger):
    world.settings |= https(authority) | {"password": "http-s3cret"}
    world.start(STORE)
    world.start(MANAGER, wait=False)
    manager = world[MANAGER]
    wait_until(lambda: "serves HTTPS" in manager.log())
    assert manager.request("/api", "x" * 2_000_000).status == 413
    assert manager.request("/api", json.dumps({"type": "Ping#"}) + " " * 1_000_000).status == 200

    def plain(path):
        with socket.create_connection((HOST, manager.port), 30) as connection:
            connection.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
            return connection.makefile().read()

    assert plain("/status").startswith("HTTP/1.1 200 ")
    assert "Use https://" in plain("/metrics")
    with pytest.raises(Unreachable, match="CERTIFICATE_VERIFY_FAILED"):
        Client(manager.url, "http-s3cret", ca_file=stranger.file).call("Ping#")
    assert "certificate" in world.ctl("--ca-file", stranger.file, "bidders", status=3)

    def console(origin):
        headers = {"Origin": origin, "Authorization": "Bearer http-s3cret"}
        return ConsoleSocket(manager.port, tls=manager.launch.tls, **headers)

    forged, viewer = console(f"http://{HOST}:{manager.port}"), console(manager.url)
    assert (forged.status, viewer.status) == (403, 101)
    viewer.follow("/pipeline")

    def sees_the_store():
        daemons = viewer.next("detail").get("daemons", [])
        return any(each["name"] == STORE and each["series"] for each in daemons)

    wait_until(sees_the_store)
    forged.close()
    viewer.close()


def test_daemons_can_share_a_certificate_for_one_name(world, authority):
    world.settings |= https(authority, "named", alternative="DNS:crosstalk.test")
    world.start(MANAGER, wait=False)
    wait_until(lambda: "serves HTTPS" in world[MANAGER].log())
    assert "subject name" in world.ctl("campaigns", status=3)
    world.settings["tls.server_name"] = "crosstalk.test"
    world.ctl("campaigns")


def test_a_renewed_certificate_is_served_without_a_restart(world, authority):
    settings = https(authority, "first")
    world.start(STORE, settings=settings)
    store = world[STORE]

    def connect():
        raw = socket.create_connection((HOST, store.port), 30)
        return store.launch.tls.wrap_socket(raw, server_hostname=HOST)

    def served():
        with connect() as connection:
            return connection.getpeercert()["subject"][-1][0][1]

    with connect() as kept:
        certificate, key = authority.issue("second")
        shutil.copy(certificate, settings["tls.certificate_file"])
        wait_until(lambda: served() == "first" and "is not the key of" in store.log())
        shutil.copy(key, settings["tls.key_file"])
        wait_until(lambda: served() == "second")
        kept.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
        kept.suppress_ragged_eofs = False
        assert "crosstalk_ready 1" in kept.makefile().read()


def test_check_finds_mistakes_in_tls_settings(tmp_path, authority):
    def problems(settings):
        command = [BUILD / "bin" / CONSUMER, "--check", write_config(tmp_path / "c.json", settings)]
        done = subprocess.run(command, env={}, capture_output=True, text=True, timeout=60)
        assert done.returncode == 1
        assert "s3cret" not in done.stderr
        return done.stderr

    good = https(authority)
    assert "Cannot read none.pem: No such file" in problems({"tls.certificate_file": "none.pem"})
    assert "Give both" in problems({"tls.key_file": good["tls.key_file"]})
    assert "is not the key of" in problems(good | {"tls.key_file": authority.issue("other")[1]})
    assert "security.protocol" in problems({"kafka.properties": {"sasl.password": "s3cret"}})
    properties = {"security.protocol": "SSL", "ssl.ca.location": "none.pem"}
    assert "ssl.ca.location" in problems({"kafka.properties": properties})
