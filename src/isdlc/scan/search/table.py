"""A tantivy index, and the queries that we put to one."""

from pathlib import Path

from tantivy import Index, Occur, Query, SchemaBuilder

from isdlc.scan.search.words import STEMS, WHOLE_NAMES


class Table:
    """One tantivy index, whose documents each belong to a numbered file."""

    def __init__(self, folder: Path, fields: dict[str, str]) -> None:
        builder = SchemaBuilder()
        builder.add_unsigned_field("file", indexed=True, fast=True)
        builder.add_text_field("label", stored=True, tokenizer_name="raw", index_option="basic")
        for name, tokenizer in fields.items():
            detail = "position" if name == "names" else "freq"
            builder.add_text_field(name, tokenizer_name=tokenizer, index_option=detail)
        folder.mkdir(parents=True, exist_ok=True)
        self.schema = builder.build()
        self.index = Index(self.schema, str(folder))
        self.index.config_reader("manual")
        self.index.register_tokenizer("words", STEMS)
        self.index.register_tokenizer("names", WHOLE_NAMES)

    def term(self, field: str, value: str | int) -> Query:
        return Query.term_query(self.schema, field, value, index_option="freq")

    def weighted(self, field: str, terms: dict[str, float]) -> Query:
        return any_of([Query.boost_query(self.term(field, term), weight) for term, weight in terms.items()])

    def best(self, query: Query, limit: int) -> list[tuple[int, float]]:
        """File numbers with scores, best first."""
        searcher = self.index.searcher()
        hits = searcher.search(query, limit, count=False).hits
        numbers = searcher.fast_field_values("file", [address for _, address in hits])
        return [(int(number or 0), score) for number, (score, _) in zip(numbers, hits, strict=True)]

    def has(self, query: Query, number: int) -> bool:
        return bool(self.index.searcher().search(self._within(query, number), 1).hits)

    def _within(self, query: Query, number: int) -> Query:
        return Query.boolean_query([(Occur.Must, query), (Occur.Must, self.term("file", number))])

    def label(self, query: Query, number: int) -> str:
        """Of the best match within one file."""
        searcher = self.index.searcher()
        within = self._within(query, number)
        return "".join(str(searcher.doc(address)["label"][0]) for _, address in searcher.search(within, 1).hits)


def any_of(queries: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])
