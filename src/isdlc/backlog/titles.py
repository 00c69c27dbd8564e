"""What may be a title, and which titles are alike."""

import re
from heapq import nlargest

from isdlc.backlog.catalog import Catalog
from isdlc.project.errors import Refusal
from isdlc.project.files import MEGABYTE
from isdlc.project.text import one_line, uncoloured

LONGEST = 1000
_CANDIDATES = 20
_FRONT_MATTER = r"(?ms)(?P<fence>---|\+\+\+)[ \t]*\n(?P<header>.*?)^(?P=fence)[ \t]*$"


def title_of(text: str) -> str:
    text = uncoloured(text).strip().replace("\r\n", "\n").replace("\r", "\n")
    title = _title_of_document(text) if "\n" in text else text
    if len(title) > LONGEST:
        fix = "Put a short title on the first line, and the rest below it."
        raise Refusal("ERR-ADD-007", f"The title is over {LONGEST} characters.", fix)
    if not one_line(title).strip():
        raise Refusal("ERR-ADD-004", "The description is empty.", 'Say what to add: isdlc add "Export as CSV"')
    return title


def _title_of_document(text: str) -> str:
    """The title that its front matter gives, or else its first line of text."""
    if front := re.match(_FRONT_MATTER, text):
        from isdlc.project.frontmatter import title_in

        if title := title_in(front["header"], is_toml=front["fence"] == "+++"):
            return title
        text = text[front.end() :]
    text = re.sub(r"(?s)\A(?:\s*<!--.*?-->)*", "", text)
    first = next((line.strip() for line in text.split("\n") if line.strip("-+=*_ \t")), "")
    heading = re.fullmatch(r"#{1,6}[ \t]+(.*)", first)
    return re.sub(r" #+$", "", heading[1]).strip() if heading else first


def check_size(text: str) -> str:
    if len(text) > MEGABYTE:
        raise Refusal("ERR-ADD-007", "The text is over a million characters.", "Shorten it, and link to the rest.")
    return text.replace("\0", "")


def similar_titles(catalog: Catalog, title: str, cutoff: float = 0.85) -> list[tuple[str, str]]:
    """Names and titles, closest first. Only those that share the most word stems are compared in full."""
    wanted = _words(title)
    stems = re.compile("|".join(dict.fromkeys(word[:3] for word in wanted[:20])) or "$^")

    def shared(text: str) -> int:
        return len(set(stems.findall(text.lower())))

    known = [(slug, entry.text if entry else slug or "", entry) for slug, entry in catalog.pairs]
    closest = nlargest(_CANDIDATES, known, key=lambda one: (shared(one[1]), -abs(len(one[1]) - len(title))))
    items = [catalog.item(slug, entry) for slug, text, entry in closest if shared(text)]
    if not items:
        return []
    from difflib import SequenceMatcher

    def likeness(other: str) -> float:
        pairs = ((wanted, _words(other)), (sorted(wanted), sorted(_words(other))))
        return max(SequenceMatcher(None, " ".join(a), " ".join(b)).ratio() for a, b in pairs)

    scored = sorted(
        ((max(map(likeness, (item.title, item.slug or ""))), item.name, item.title) for item in items), reverse=True
    )
    return [(name, text) for score, name, text in scored[:3] if score >= cutoff]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
