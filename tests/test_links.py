"""The docs' links and pictures lead somewhere."""

import re

import pytest

from workspaces import HOME

PAGES = [HOME / name for name in ("README.md", "CHANGELOG.md", "results/reference/README.md")]
PAGES += sorted(HOME.glob("docs/*.md"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(HOME)))
def test_every_link_and_picture_exists(page):
    targets = re.findall(r"""(?:\]\(|src=")(?!https?:)([^)"\s]+)""", prose(page))

    def exists(target):
        path, _, anchor = target.partition("#")
        file = page.parent / path if path else page
        return file.exists() and (not anchor or anchor in anchors(file))

    assert [target for target in targets if not exists(target)] == []


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"docs/([\w-]+\.md)", (HOME / "README.md").read_text()))
    assert linked == {page.name for page in HOME.glob("docs/*.md")}
