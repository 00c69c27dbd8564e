"""The `add` verb."""

from isdlc.backlog import draft
from isdlc.backlog.catalog import Catalog
from isdlc.backlog.item import Item
from isdlc.backlog.meta import Meta
from isdlc.backlog.resolve import LONGEST_TITLE, titled
from isdlc.backlog.store import add_line, adopt, create_folder, editing, free_slug, stored
from isdlc.project.errors import Choice, Question, Refusal
from isdlc.project.files import MEGABYTE, read_exact, write_atomic
from isdlc.project.git import short_head
from isdlc.project.layout import Project
from isdlc.project.text import clip, one_line


def add(project: Project, text: str, *, update: bool = False, rename: str | None = None) -> dict[str, object]:
    """Add an item whose title is the text's first line."""
    title = title_of(rename or text)
    if len(text) > MEGABYTE:
        raise Refusal("ERR-ADD-007", "The text is over 1 MB.", "Shorten it, and link to the rest.")
    body = "" if text.strip() == title else text
    head = short_head(project.root)
    with editing(project) as catalog:
        twins = titled(catalog, title)
        if not twins:
            slug = free_slug(catalog, title)
            meta = Meta.new(slug, title, "manual", None, head)
            number = add_line(catalog, slug, title, meta)
            create_folder(catalog, slug, meta, draft.new_draft(title, body))
            return Item(slug, None, meta).summary() | {"number": number}
        twin = catalog.item(*twins[0])
        if twin.broken:
            raise twin.broken
        if not update:
            raise _already_there(twin)
        slug = adopt(catalog, twin)
        _extend_draft(project, slug, body)
    return stored(Catalog(project), slug).summary()


def title_of(text: str) -> str:
    title = text.strip().partition("\n")[0].partition("\r")[0].strip()
    if len(title) > LONGEST_TITLE:
        fix = "Put a short title on the first line, and the rest below it."
        raise Refusal("ERR-ADD-007", f"The title is over {LONGEST_TITLE} characters.", fix)
    if not one_line(title).strip():
        raise Refusal("ERR-ADD-004", "The description is empty.", 'Say what to add: isdlc add "Export as CSV"')
    return title


def _extend_draft(project: Project, slug: str, body: str) -> None:
    if body.strip() not in draft.read_draft(project, slug):
        path = project.item_dir(slug) / draft.FILE
        write_atomic(path, f"{read_exact(path)}\n{body.strip()}\n")


def _already_there(twin: Item) -> Question:
    return Question(
        "ERR-ADD-001",
        f'"{clip(twin.title, 80)}" is already in the backlog as {twin.name} ({twin.status}).',
        "Use --update to add this text to it, --rename TITLE to add a separate item, or cancel by leaving it.",
        [Choice("Update its draft", "update"), Choice("Add it under another title", "rename", None)],
    )
