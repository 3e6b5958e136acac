"""What the server keeps in memory. Slow values are computed once, in background tasks."""

import logging
import threading
from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from typing import Any

import polars as pl

from silsilah.errors import DownloadError
from silsilah.hadith import Workspace, catalog, corroboration, grading, isnad, narrators, sources
from silsilah.hadith.languages import ARABIC, LANGUAGES
from silsilah.hadith.search import load_index
from silsilah.i18n import SOURCE_LOCALE, mark_translatable
from silsilah.web.background import BackgroundTask
from silsilah.web.limits import ConcurrencyLimiter
from silsilah.web.rule_index import ChainSelection, RuleIndex

MAX_RULE_INDEXES = 4

_logger = logging.getLogger(__name__)


class AppState:
    """The workspace, and the texts, chains and indexes loaded from it.

    The workspace's data directory is only read, so no request can start a download.
    """

    def __init__(self, workspace: Workspace) -> None:
        store = workspace.store
        self.workspace = Workspace(store.data_directory, store.cache_directory)
        self.limiter = ConcurrencyLimiter()
        self._available_features: set[str] = set()
        self._tasks: dict[Hashable, BackgroundTask[Any]] = {}
        self._warm_up_thread = threading.Thread(target=self._run_warm_up, daemon=True)
        self._create_rule_index_task = lru_cache(MAX_RULE_INDEXES)(self._define_rule_index_task)
        self._rule_index_lock = threading.Lock()

    def has_feature(self, feature: str) -> bool:
        """Return whether the files of a feature of the manifest are present and intact."""
        if feature not in self._available_features:
            with self.workspace.activate():
                if sources.is_feature_available(feature):
                    self._available_features.add(feature)
        return feature in self._available_features

    @property
    def has_register(self) -> bool:
        return self.has_feature("narrators")

    @property
    def has_all_data(self) -> bool:
        return all(map(self.has_feature, sources.get_manifest().features))

    def list_books(self, language: str = ARABIC.name) -> tuple[str, ...]:
        """Return the collections whose text in `language` is present."""
        return tuple(
            book for book in catalog.get_catalog() if sources.is_book_available(book, language)
        )

    @property
    def searchable_books(self) -> str | None:
        """The `books` argument of searches: all if their files are present, or else the nine."""
        has_all_books = self.has_feature("collections") and self.has_feature("grading")
        return catalog.ALL_BOOKS if has_all_books else None

    def get_texts(self, book: str, language: str) -> pl.DataFrame:
        description = mark_translatable("Opening the books")
        return self._run_task(description, sources.load_book, book, language)

    def get_repeated_citations(self, book: str) -> frozenset[int]:
        """Return the numbers of the records of `book` whose citation an earlier record has."""

        def find_repeats() -> frozenset[int]:
            texts = sources.load_book(book, catalog.get_catalog()[book].languages[0])
            return frozenset(texts.filter(~pl.col("citation").is_first_distinct())["number"])

        return self.workspace.store.memoize(("repeated citations", book), find_repeats)

    def get_links(self, book: str, language: str) -> pl.DataFrame:
        """Return a book's links, identified if the register is present."""
        if self.has_register:
            description = mark_translatable("Identifying the narrators")
            return self._run_task(description, narrators.load_identified_links, book, language)
        description = mark_translatable("Reading the chains")
        return self._run_task(description, isnad.load_parsed_book, book, language).links

    def get_rule_index(self, selection: ChainSelection) -> RuleIndex:
        with self._rule_index_lock:  # Concurrent requests must share one task.
            task = self._create_rule_index_task(selection)
        return self._get_result(task)

    def prepare_register(self) -> None:
        description = mark_translatable("Reading the register of narrators")
        self._run_task(description, narrators.load_searchable_register)

    def prepare_linker(self) -> None:
        self._run_task(mark_translatable("Identifying the narrators"), _load_linker)

    def prepare_search(self, language: str) -> None:
        description = mark_translatable("Indexing the words")
        self._run_task(description, load_index, language, self.searchable_books)

    def prepare_parallels(self) -> None:
        description = mark_translatable("Indexing the parallels")
        self._run_task(description, _load_parallels, self.searchable_books, self.has_register)

    def prepare_grader(self) -> None:
        description = mark_translatable("Loading the grader")
        self._run_task(description, grading.warm_grader)

    def start_warm_up(self) -> None:
        """Start loading in the background, in the order in which a visitor will need things."""
        self._warm_up_thread.start()

    def _run_warm_up(self) -> None:
        with self.workspace.activate():
            core_books = tuple(catalog.resolve_books())
            selection = ChainSelection(core_books, ARABIC.name, self.has_register, SOURCE_LOCALE)
            languages = [language for language in LANGUAGES if self.list_books(language)]
            steps: list[Callable[[], object]] = [
                partial(self.prepare_search, ARABIC.name),
                self.prepare_register,
                self.prepare_linker,
                self.prepare_parallels,
                self.prepare_grader,
                lambda: self.get_rule_index(selection).warm_up(),
                *(partial(self.prepare_search, language) for language in languages),
            ]
            for step in steps:
                try:
                    step()
                except DownloadError:
                    continue
                except Exception as error:  # The page that needs it retries, and shows the cause.
                    _logger.warning("Could not prepare the explorer: %s", error)

    def _define_rule_index_task(self, selection: ChainSelection) -> BackgroundTask[RuleIndex]:
        description = (
            mark_translatable("Identifying the narrators")
            if selection.is_identified
            else mark_translatable("Reading the chains")
        )
        return BackgroundTask(description, partial(RuleIndex, selection, self.limiter))

    def _run_task[*Arguments, Value](
        self, description: str, compute: Callable[[*Arguments], Value], *arguments: *Arguments
    ) -> Value:
        task: BackgroundTask[Value] = self._tasks.setdefault(
            (compute, arguments), BackgroundTask(description, partial(compute, *arguments))
        )
        return self._get_result(task)

    def _get_result[Value](self, task: BackgroundTask[Value]) -> Value:
        if threading.current_thread() is self._warm_up_thread:
            return task.wait_for_result()
        return task.get_result()


def _load_parallels(books: catalog.Books, is_identified: bool) -> None:
    corroboration.warm_indexes(books, identify=is_identified)


def _load_linker() -> None:
    narrators.identify(isnad.chains(sources.load(catalog.resolve_books()[0]).head(1)))
