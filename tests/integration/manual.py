"""The manual's blocks of code, and its links."""

import re

from stack.base import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page, language):
    """Each block of code, with the JSON block that directly follows it, if any."""
    pattern = rf"```{language}\n(.*?)```\n(?:\n```json\n(.*?)```)?"
    return re.findall(pattern, (ROOT / page).read_text(), re.DOTALL)


def links(page):
    """Those to other files of the project, as (path, heading)."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / path if path else page), heading


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}
