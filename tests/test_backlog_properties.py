import re
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from unittest import mock

from hypothesis import assume, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from isdlc.backlog.add import Request, add
from isdlc.backlog.catalog import Catalog
from isdlc.backlog.details import details
from isdlc.backlog.edit import archive
from isdlc.backlog.lines.document import Document
from isdlc.backlog.lines.entry import link_to
from isdlc.backlog.slugs import slugify
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.text import one_line

PIECES = ["", "", "text", "## Open", "## Completed", "### Topic", "```", "~~~", "````", "<!--", "-->", "<!-- x -->"]
PIECES += ["---", "===", "* * *", "> quote", "- plain", "-", "- ```", "2. step"]
ITEMS = [f"{bullet} 1.1 [{marker}] Item" for bullet in ("-", "*", "+", "1.", "7)", "-  ") for marker in " Xx"]
line = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "", "", " ", "  ", "   ", "    ", "      ", "\t"]),
    st.sampled_from(PIECES) | st.sampled_from(ITEMS),
    st.sampled_from(["", "", "  "]),
)
backlogs = st.builds(
    lambda bom, lines, newline, final: bom + newline.join(lines) + newline * final,
    st.sampled_from(["", "\ufeff"]),
    st.lists(line, max_size=14),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)


@settings(max_examples=1500)
@given(backlogs)
def test_the_scanner_agrees_with_markdown_it(text):
    tokens = MarkdownIt("commonmark").parse(text.removeprefix("\ufeff"))
    expected = [
        item.map[0]
        for item, content in zip(tokens, tokens[2:], strict=False)
        if item.type == "list_item_open" and content.type == "inline" and content.content.startswith("1.1 [")
    ]
    assert [entry.line for entry in Document(text).entries] == expected


@settings(max_examples=500)
@given(backlogs)
def test_adding_inserts_one_item_and_keeps_every_byte(text):
    document = Document(text)
    assume(document.unclosed is None)
    document.append("9.9 [ ] New")
    after = document.text()
    start = next((i for i, (a, b) in enumerate(zip(text, after, strict=False)) if a != b), len(text))
    assert after.endswith(text[start:])
    found = [entry.text for entry in Document(after).entries]
    assert sorted(found) == ["Item"] * len(document.entries) + ["New"]


@given(backlogs, st.data())
def test_marking_changes_one_character(text, data):
    document = Document(text)
    assume(document.entries)
    entry = data.draw(st.sampled_from(document.entries))
    old = entry.marker
    document.mark(entry, "analyzed")
    assert [(a, b) for a, b in zip(text, document.text(), strict=True) if a != b] == [(old, "A")]


AWKWARD = [
    "#42 ",
    "[x] ",
    "1.1",
    " -> ",
    "→",
    "[requirements](docs/requirements/x/)",
    "<!--",
    "\\",
    "`",
    " ",
    "\t",
    "a",
]
AWKWARD += ["[github: GH-1]", "**Completed**", "\n", "]", "("]


@given(st.text(max_size=40) | st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join))
def test_any_title_comes_back_as_it_was_typed(text):
    title = re.split(r"[\r\n]", text.strip())[0].strip()
    assume(one_line(title).strip() and "\0" not in text)
    with tempfile.TemporaryDirectory() as root:
        project = Project(Path(root))
        slug = add(project, Request(text)).item.slug
        assert details(Catalog(project), slug)["title"] == title
        assert details(Catalog(project), title)["slug"] == slug
        assert len(Catalog(project).items()) == 1


@settings(max_examples=500)
@given(backlogs, st.lists(st.sampled_from(AWKWARD[:-3]), max_size=4).map("".join))
def test_the_quick_way_to_read_our_own_lines_agrees_with_the_general_one(text, title):
    def scanned():
        document = Document(text.replace("Item", f"a{title}{link_to('slug')}"))
        return [[getattr(part, name) for name in part.__slots__] for part in (*document.entries, *document.sections)]

    quick = scanned()
    with mock.patch("isdlc.backlog.lines.scanner.AS_WRITTEN", re.compile("(?!)")):
        assert scanned() == quick


@given(st.text())
def test_a_slug_is_a_safe_folder_name(title):
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", slugify(title)) and len(slugify(title)) <= 50


@settings(max_examples=500)
@given(backlogs)
def test_archiving_loses_no_line_and_no_item(text):
    with tempfile.TemporaryDirectory() as root, suppress(Refusal):
        path = Path(root) / "BACKLOG.md"
        path.write_bytes(text.encode())
        archive(Project(Path(root)))
        after = path.read_bytes().decode()
        before_lines, after_lines = (Counter(map(str.strip, t.lstrip("\ufeff").splitlines())) for t in (text, after))
        assert not before_lines - after_lines and set(after_lines - before_lines) <= {"", "## Completed"}
        assert len(Document(after).entries) == len(Document(text).entries)


@given(backlogs, st.data())
def test_retitling_renumbering_and_linking_touch_one_line(text, data):
    document = Document(text)
    assume(document.entries)
    entry = data.draw(st.sampled_from(document.entries))
    expected = list(document.lines)
    expected[entry.line] = expected[entry.line].replace("1.1", "1.2").replace("Item", "New" + link_to("new"))
    document.renumber(entry)
    document.retitle(entry, "New")
    document.link(entry, "new")
    assert document.text() == document.bom + "".join(expected)
