"""How text is cut into the words that are indexed and searched for."""

import re

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

# Identifiers are split here and not by tantivy's regex tokenizer, which is seven times slower than its simple one.
_HUMP = re.compile(r"([A-Z](?<=\w.)[a-z]+)")
STEMS = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.lowercase()).filter(Filter.stemmer("english")).build()
WHOLE_NAMES = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.lowercase()).build()


def words_of(text: str) -> list[str]:
    """The stems by which text is indexed, with identifiers split."""
    return [word for word in STEMS.analyze(unhumped(text)) if len(word) > 1 and not word.isdigit()]


def names_of(text: str) -> list[str]:
    """The same, with identifiers whole."""
    return WHOLE_NAMES.analyze(text.replace("_", ""))


def unhumped(text: str) -> str:
    return " ".join(_HUMP.split(text))
