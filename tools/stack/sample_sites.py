"""Serves config/sample-sites/HOST/FILE, so that the demo has something to crawl.

Usage: python -m stack.sample_sites HTTP-PORT HTTPS-PORT CERTIFICATE
"""

import signal
import sys
from pathlib import Path

from stack.base import ROOT
from stack.web import Page, Request, Web, make_certificate

FOLDER = ROOT / "config/sample-sites"


def certificate_in(folder: Path) -> Path:
    return make_certificate(folder, (path.parent.name for path in FOLDER.glob("*/*")))


def answer(request: Request) -> Page:
    files = {f"{path.parent.name}/{path.name}": path for path in FOLDER.glob("*/*")}
    if not (path := files.get(request.host + request.target)):
        return Page(status=404)
    return Page(
        path.read_bytes(), type="application/json" if path.suffix == ".json" else "text/plain"
    )


if __name__ == "__main__":
    web = Web(answer)
    web.listen(int(sys.argv[1]))
    web.listen(int(sys.argv[2]), Path(sys.argv[3]))
    signal.pause()
