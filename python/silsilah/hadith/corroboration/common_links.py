"""Common links: the narrators at whom the routes of a tradition converge."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from silsilah.hadith import narrators
from silsilah.hadith.mining import prepare_links
from silsilah.hadith.schema import Rank

COMMON_LINK, PARTIAL_COMMON_LINK = "common_link", "partial_common_link"
_MIN_ROUTE_SHARE = 0.75
"""A stray route around a narrator does not stop him being the common link."""
_MIN_ROUTES = 3
_SCHEMA = {
    "companion_id": pl.Int64,
    "companion": pl.String,
    "narrator": pl.Int64,
    "name": pl.String,
    "role": pl.String,
    "route_count": pl.UInt32,
    "total_routes": pl.UInt32,
    "student_count": pl.UInt32,
}

type Route = tuple[str, ...]


@dataclass(frozen=True)
class _Bundle:
    """Distinct routes, each the items of its narrators from the earliest."""

    routes: Collection[Route]
    route_counts: Counter[str]
    students: dict[str, set[str]]

    @classmethod
    def build(cls, routes: Collection[Route]) -> _Bundle:
        students = defaultdict(set)
        for route in routes:
            for teacher, student in pairwise(route):
                if student != teacher:
                    students[teacher].add(student)
        return cls(routes, Counter(item for route in routes for item in set(route)), students)

    def find_common_link(self, candidates: Route) -> str | None:
        """Return the last of `candidates` that most routes pass through and then fan out from."""
        for item in reversed(candidates):
            is_shared = self.route_counts[item] >= _MIN_ROUTE_SHARE * len(self.routes)
            if is_shared and len(self.students[item]) > 1:
                return item
        return None

    def list_by_depth(self) -> Route:
        depths = {item: depth for route in sorted(self.routes) for depth, item in enumerate(route)}
        return tuple(sorted(depths, key=depths.__getitem__))


def common_link(links: pl.DataFrame) -> str | None:
    """The narrator from whom the routes of the hadith in `row` 0 of `links` fan out, if any.

    Among the routes that share its earliest narrator, he is the latest whom three quarters pass
    through and who has two students or more. The earliest narrator himself counts only if he has
    three quarters of all the routes, and so does anyone if that hadith has no chain. The result is
    his item: the key of his node in `figures.chain_graph`. Links that were not identified have
    none, since one man under two names would look like two routes.
    """
    chains = (
        prepare_links(links).group_by("chain_id", maintain_order=True).agg("item", pl.first("row"))
    )
    if "narrator" not in links.columns:
        return None
    everything = _Bundle.build(set(map(tuple, chains["item"].to_list())))
    own_routes = chains.filter(row=0)["item"].to_list()
    if not own_routes:
        return everything.find_common_link(everything.list_by_depth())
    earliest, *later = own_routes[0]
    bundle = _Bundle.build([route for route in everything.routes if earliest in route])
    return bundle.find_common_link(tuple(later)) or everything.find_common_link((earliest,))


def find_common_links(links: pl.DataFrame) -> pl.DataFrame:
    """Return the common link and the partial common links of each Companion in identified `links`.

    The columns are `companion_id`, `companion`, `narrator`, `name`, `role`, `route_count`,
    `total_routes` (the Companion's) and `student_count`. A common link is the latest narrator after
    the Companion who has three quarters of at least three routes and two students. A partial one
    has three routes and two students, and is later than the common link if there is one.
    """
    prepared = prepare_links(links)
    people = prepared.drop_nulls("narrator").unique("item")
    identities = {
        item: (key, label) for item, key, label in people.select("item", "narrator", "label").rows()
    }
    companion_ids = set(narrators.register().filter(rank=Rank.COMPANION)["id"])
    books = set(prepared["book"].drop_nulls())
    routes = defaultdict(set)
    chains = prepared.group_by("chain_id", maintain_order=True).agg("item", pl.first("book"))
    for _, items, book in chains.iter_rows():
        companion = next((x for x in items if identities.get(x, (None,))[0] in companion_ids), None)
        if companion is not None:
            routes[companion].add((*items[items.index(companion) :], *[book] * (book is not None)))
    rows = []
    for companion in sorted(routes, key=lambda item: (-len(routes[item]), item)):
        bundle = _Bundle.build(routes[companion])
        for students in bundle.students.values():
            # Unidentified students may all be one man, or one of the identified.
            certain = {item for item in students if item in identities or item in books}
            students.intersection_update(certain or {min(students)})
        for item, role in _assign_roles(bundle, companion, identities):
            counts = bundle.route_counts[item], len(bundle.routes), len(bundle.students[item])
            rows.append((*identities[companion], *identities[item], role, *counts))
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def _assign_roles(
    bundle: _Bundle, companion: str, identified: Collection[str]
) -> Iterator[tuple[str, str]]:
    candidates = tuple(
        item
        for item in bundle.list_by_depth()
        if item != companion and item in identified and bundle.route_counts[item] >= _MIN_ROUTES
    )
    common = bundle.find_common_link(candidates)
    if common is not None:
        yield common, COMMON_LINK
        later = {x for r in bundle.routes if common in r for x in r[r.index(common) + 1 :]}
        candidates = tuple(item for item in candidates if item in later and item != common)
    for item in sorted(candidates, key=lambda item: -bundle.route_counts[item]):
        if len(bundle.students[item]) > 1:
            yield item, PARTIAL_COMMON_LINK
