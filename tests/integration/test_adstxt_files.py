"""`crosstalkctl adstxt parse` and `lint`."""

import csv
import hashlib
import io
import json
import os
import socket
import subprocess

import pytest

from support import BUILD, SANITIZER_REPORT, cases

FILE = (
    b"# Ours\r\n"
    b"Exchange.example, 007, direct, f0; k=v\r\n"
    b"exchange.example, 007, DIRECT\r\n"
    b"other.example, =1+1, RESELLER\r\n"
    b"appnexus, 1, DIRECT \x1b[2J\r\n"
    b"placeholder.example.com, placeholder, DIRECT, placeholder\r\n"
    b"SUBDOMAIN=news.elsewhere.example\r\n"
)


def adstxt(*arguments, stdin=FILE, status=0):
    command = [BUILD / "bin/crosstalkctl", "adstxt", *arguments]
    source = {"input" if isinstance(stdin, bytes) else "stdin": stdin}
    done = subprocess.run(command, env={}, capture_output=True, **source)
    output, errors = (text.decode(errors="replace") for text in (done.stdout, done.stderr))
    assert done.returncode == status, output + errors
    assert not SANITIZER_REPORT.search(errors), errors
    return output, errors


@pytest.mark.parametrize(("name", "count"), [("real", 20), ("small", 7)])
def test_the_cases_are_exact(name, count):
    folder = cases(f"ads-txt/{name}")
    _, *rows = (line.split("\t") for line in (folder / "expected.tsv").read_text().splitlines())
    assert len(rows) == count
    for file, records, digest in rows:
        lines = adstxt("parse", "--format", "tsv", folder / file)[0].split("\n")[:-1]
        identities = sorted("\t".join(line.split("\t")[:3]) + "\n" for line in lines)
        assert len(identities) == int(records), file
        assert hashlib.sha256("".join(identities).encode()).hexdigest() == digest, file


def test_tsv_has_only_records_and_problems_go_to_standard_error():
    output, errors = adstxt("parse", "-")
    assert output == "exchange.example\t007\tDIRECT\tf0\nother.example\t=1+1\tRESELLER\t\n"
    assert errors.startswith("-:5: error: The first field is not a domain name")


def test_csv_is_safe_in_a_spreadsheet():
    rows = list(csv.DictReader(io.StringIO(adstxt("parse", "--format", "CSV", "-")[0])))
    assert [row["account"] for row in rows] == ["'007", "'=1+1"]


def test_json_has_all_that_the_file_says():
    file = json.loads(adstxt("parse", "--format", "json", "-", stdin=FILE + b"contact=\xff")[0])
    assert (file["usable"], file["placeholder"]) == (True, True)
    assert (file["records"][0]["line"], file["records"][0]["extension"]) == (2, "k=v")
    assert file["variables"][1] == {"name": "CONTACT", "value": "\ufffd", "line": 8}
    assert [(each["line"], each["problem"]) for each in file["warnings"]] == [(5, "bad_system")]


def test_lint_shows_each_problem_at_its_line():
    output, _ = adstxt("lint", "--domain", "www.site.example", "-", status=5)
    assert output.splitlines() == [
        "-:3: warning: An earlier line has the same record.",
        "    exchange.example, 007, DIRECT",
        "-:5: error: The first field is not a domain name, such as exchange.example.",
        r"    appnexus, 1, DIRECT \x1b[2J",
        "-:7: warning: The value is not a subdomain of this file's domain.",
        "    SUBDOMAIN=news.elsewhere.example",
        "Records: 2. Errors: 1. Warnings: 2.",
    ]


def test_lint_passes_a_good_file_and_fails_an_empty_or_missing_one(tmp_path):
    (good := tmp_path / "app-ads.txt").write_text("a.example, 1, DIRECT\nsubdomain=x.a.example")
    assert "SUBDOMAIN has no effect in app-ads.txt" in adstxt("lint", good)[0]
    assert "crawlers ignore it" in adstxt("lint", "-", stdin=b"", status=5)[0]
    assert "No such file" in adstxt("lint", tmp_path / "absent", status=1)[1]


def test_a_standard_input_that_cannot_be_opened_by_name_is_read():
    """A socket, as from ssh. Another user's pipe, as under sudo, is the same."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(FILE)
        ours.shutdown(socket.SHUT_WR)
        assert adstxt("parse", "-", stdin=theirs) == adstxt("parse", "-")


def test_a_standard_input_that_cannot_be_read_is_not_an_empty_one(tmp_path):
    folder = os.open(tmp_path, os.O_RDONLY)
    errors = adstxt("parse", "-", stdin=folder, status=1)[1]
    os.close(folder)
    assert "Is a directory" in errors
