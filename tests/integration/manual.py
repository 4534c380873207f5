"""The manual's blocks of code, its tables of settings, and its links."""

import re

from stack.base import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page, language):
    """Each block of code, with the JSON block that directly follows it, if any."""
    pattern = rf"```{language}\n(.*?)```\n(?:\n```json\n(.*?)```)?"
    return re.findall(pattern, (ROOT / page).read_text(), re.DOTALL)


def settings():
    """Each row of the tables of settings, as its keys and the words of its default."""
    text = "".join(page.read_text() for page in PAGES)
    for table in re.findall(r"^\| Setting \| Default \|.*\n.*\n((?:\|.*\n)+)", text, re.M):
        for row in table.splitlines():
            names, default = row.split("|")[1:3]
            yield re.findall(r"`(\w[\w.]*)`", names), words(default)


def words(text):
    """Decimals lose their trailing zeros."""
    found = re.findall(r"[^\s,;`]+", text)
    return [f"{float(word):g}" if re.fullmatch(r"\d+\.\d+", word) else word for word in found]


def links(page):
    """Those to other files of the project, as (path, heading)."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / path if path else page), heading


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}
