"""Which books, language and kind of names a request is about."""

from dataclasses import dataclass
from http import HTTPStatus

from silsilah.hadith import catalog
from silsilah.hadith.languages import ARABIC, LANGUAGES
from silsilah.web.context import RequestContext
from silsilah.web.errors import MAX_ECHO_LENGTH, HTTPError
from silsilah.web.rule_index import ChainSelection, NameEntry, RuleIndex

CHAIN_LANGUAGES = tuple(name for name, language in LANGUAGES.items() if language.grammar_package)
_IDENTIFIED, _AS_WRITTEN = "people", "written"


@dataclass(frozen=True)
class Selection:
    """The fields `book`, `language` and `names`. Empty `books` means the nine books."""

    context: RequestContext
    books: tuple[str, ...] = ()
    language: str = ARABIC.name
    is_identified: bool = True

    @classmethod
    def parse_query(cls, context: RequestContext) -> Selection:
        kinds = (_IDENTIFIED, _AS_WRITTEN)
        kind = context.get_choice("names", kinds if context.state.has_register else kinds[::-1])
        language = context.get_choice("language", CHAIN_LANGUAGES)
        return cls(context, parse_books(context), language, kind == _IDENTIFIED)

    def get_rule_index(self) -> RuleIndex:
        books = tuple(catalog.resolve_books(self.books or None, self.language))
        if self.is_identified:
            self.context.state.prepare_register()
        return self.context.state.get_rule_index(
            ChainSelection(books, self.language, self.is_identified, self.context.locale)
        )

    def build_url(self, path: str, **fields: object) -> str:
        """Return the URL of another page about the same books."""
        selection_fields: dict[str, object] = {
            "book": self.books or None,
            "language": self.language,
            "names": _IDENTIFIED if self.is_identified else _AS_WRITTEN,
        }
        return self.context.build_url(path, **selection_fields | fields)

    def build_evidence_url(self, *run: NameEntry, **fields: object) -> str:
        """Return the URL of the hadith in which these narrators follow one another."""
        return self.build_url("/evidence", run=[name.key for name in run], **fields)


def parse_books(context: RequestContext) -> tuple[str, ...]:
    """Return the books that the fields `book` name, in the order of the catalog."""
    requested = context.query.getlist("book")
    if catalog.ALL_BOOKS in requested:
        return context.state.list_books()
    books = {resolve_book(name) for name in requested}
    return tuple(book for book in catalog.get_catalog() if book in books)


def resolve_book(name: str) -> str:
    name = name[:MAX_ECHO_LENGTH]
    if (book := catalog.match_book(name)) is None:
        raise HTTPError(HTTPStatus.NOT_FOUND, "“%(value)s” is not a known collection.", value=name)
    return book
