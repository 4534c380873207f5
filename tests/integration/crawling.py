"""Local web sites, and `crosstalkctl adstxt crawl` pointed at them and at nothing else."""

import json
import subprocess
from dataclasses import dataclass

from stack.base import HOST
from stack.daemon import write_config
from stack.ports import PortBlock
from stack.web import Page, Web, make_certificate
from support import BUILD, SANITIZER_REPORT

# These have a certificate. A wildcard needs a public suffix of two labels to cover whole domains.
SECURE_HOSTS = ["site.example", "*.site.example", "other.example", "*.other.example", "*.co.uk"]


def redirect(location, status=301):
    return Page(status=status, headers={"Location": location})


class Sites:
    """`pages` maps a URL, with or without its scheme, to a text, a Page or a function."""

    def __init__(self, folder):
        self.pages = {}
        self.requests = []
        self.otherwise = Page(status=404)
        self.ports = PortBlock()
        self.http_port, self.https_port = self.ports.take(), self.ports.take()
        self.certificate = make_certificate(folder, SECURE_HOSTS)
        self.web = Web(self._answer)
        self.web.listen(self.http_port)
        self.web.listen(self.https_port, self.certificate)

    def _answer(self, request):
        self.requests.append(request)
        page = self.pages.get(request.url) or self.pages.get(request.host + request.target)
        page = page or self.otherwise
        page = page(request) if callable(page) else page
        return page if isinstance(page, Page) else Page(page)

    def urls(self):
        return [request.url for request in self.requests]

    @property
    def settings(self):
        return {
            "crawler.connect_to": HOST,
            "crawler.allowed_networks": HOST,
            "crawler.http_port": self.http_port,
            "crawler.https_port": self.https_port,
            "crawler.ca_file": str(self.certificate),
            "crawler.host_pause_ms": 0,
        }

    def close(self):
        self.web.close()
        self.ports.release()


@dataclass
class Crawled:
    summary: dict
    lines: list
    errors: str

    @property
    def outcomes(self):
        return self.summary["outcomes"]

    @property
    def records(self):
        """The lines without their dates."""
        return sorted(line.partition(",")[2] for line in self.lines)


class Crawls:
    """One crawl after another, in one folder."""

    def __init__(self, folder, sites):
        self.folder = folder
        self.sites = sites
        self.output = folder / "output.csv"

    def command(self, *arguments):
        return [BUILD / "bin/crosstalkctl", "adstxt", "crawl", *map(str, arguments)]

    def run(self, *arguments, status=0, stdin=None):
        done = subprocess.run(
            self.command(*arguments), cwd=self.folder, env={}, input=stdin, capture_output=True
        )
        output, errors = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, output + errors
        assert not SANITIZER_REPORT.search(errors), errors
        return output, errors

    def lines(self):
        text = self.output.read_bytes().decode(errors="replace") if self.output.exists() else ""
        return text.split("\n")[:-1]

    def config(self, **settings):
        own = {f"crawler.{name}": value for name, value in settings.items()}
        return write_config(self.folder / "crawl.json", self.sites.settings | own)

    def __call__(self, *arguments, status=0, **settings):
        """Of site.example, unless there are arguments."""
        options = ["--json", "--config", self.config(**settings), "--output", self.output]
        output, errors = self.run(*(arguments or ["site.example"]), *options, status=status)
        return Crawled(json.loads(output), self.lines(), errors)

    def properties(self, text):
        """A properties file: `text`, and the way to the local sites."""
        path = self.folder / "config.properties"
        own = {
            name: value for name, value in self.sites.settings.items() if "http_port" not in name
        }
        own["parallec.http.port"] = self.sites.http_port
        path.write_text("".join(f"{name}={value}\n" for name, value in own.items()) + text)
        return path

    def with_properties(self, text, status=0):
        output, errors = self.run("--json", "--config", self.properties(text), status=status)
        return Crawled(json.loads(output), self.lines(), errors)
