"""Measure the accuracy figures of docs/takhrij.md and docs/parallels.md.

Run `python -m benches.takhrij`. The printed editions of hadith-db stand for the texts that users
paste, and the concordance says which record each of them is.
"""

import random

import polars as pl

from silsilah.hadith import catalog, corroboration, isnad, search, sources, text

SAMPLE_SIZE = 1000
QUOTE_WORDS = 7
QUOTE_RANKS = 50
BLESSINGS = "صلى الله عليه و ?سلم|رض[يى] الله عنه\\w*"


def sample_editions(size: int, seed: int) -> pl.DataFrame:
    """Return `book`, `text` and the `number`s of some hadith of the printed editions."""
    parts = []
    for book, collection in catalog.get_catalog().items():
        if collection.edition and collection.edition.format == "hadith-db":
            edition = sources.read_hadith_db(sources.get_data_file(collection.edition.file))
            numbers = (
                catalog.get_concordance(book)
                .filter(pl.col("number") <= collection.size)
                .group_by("record")
                .agg("number")
            )
            texts = edition.select(
                text=sources.remove_markup(pl.col("text"), is_arabic=True), book=pl.lit(book)
            )
            texts = texts.with_columns(record=pl.int_range(1, pl.len() + 1))
            parts.append(texts.join(numbers, on="record", maintain_order="left"))
    return pl.concat(parts).sample(size, seed=seed, shuffle=True).with_row_index("row")


def select_own(matches: pl.DataFrame, sample: pl.DataFrame) -> pl.DataFrame:
    """Keep the matches that are a record of their row of `sample`."""
    expected = sample.select("row", "book", "number").explode("number").cast({"number": pl.Int64})
    return matches.join(expected, on=expected.columns, how="semi")


def make_quotes(sample: pl.DataFrame, seed: int, *, keep_blessings: bool) -> pl.DataFrame:
    """Replace each text by seven consecutive words of its matn, less one from inside."""
    generator = random.Random(seed)
    splits = isnad.parse_texts(sample.select("text")).splits.with_columns(sample["text"])
    start, end = pl.col("matn_start"), pl.col("matn_end")
    matn = text.normalize_arabic(pl.col("text").str.slice(start, end - start), "unvowelled")
    if not keep_blessings:
        matn = matn.str.replace_all(BLESSINGS, " ")
    words = splits.select(matn.str.extract_all("[ء-ي]+")).to_series()
    quotes = []
    for report in words.to_list():
        start = generator.randrange(max(len(report) - QUOTE_WORDS + 1, 1))
        quote = report[start : start + QUOTE_WORDS]
        if len(quote) == QUOTE_WORDS:
            del quote[generator.randrange(1, QUOTE_WORDS - 1)]
        quotes.append(" ".join(quote) if len(report) >= QUOTE_WORDS else None)
    quoted = sample.with_columns(text=pl.Series(quotes)).drop_nulls("text")
    return quoted.drop("row").with_row_index("row")


def measure_parallels() -> None:
    """Print the recall on the groups that fitting leaves out, and the mean length of a list."""
    index = search.load_index()
    groups = corroboration.load_numbered_groups(index).filter(pl.col("group") % 2 == 1)
    groups = groups.hstack(index.records[groups["record"]]).with_row_index("row")
    texts = groups.join(sources.load(), on=["book", "number"], maintain_order="left")
    expected = groups.join(groups, on="group", suffix="_of_text").filter(
        pl.col("row") != pl.col("row_of_text")
    )
    expected = expected.select("book", "number", row="row_of_text")
    matches = corroboration.find_parallels(texts.select("text"))
    sample = sources.load().sample(5 * SAMPLE_SIZE, seed=1).select("text")
    listed = corroboration.find_parallels(sample).filter(~pl.col("itself"))
    for evidence in ("wording", "route", "indirect"):
        hits = matches.filter(evidence=evidence).join(expected, on=expected.columns, how="semi")
        print(
            f"{evidence}: recall {len(hits) / len(expected):.3f} of {len(expected):,} pairs, "
            f"{len(listed.filter(evidence=evidence)) / len(sample):.1f} listed for a hadith"
        )


def measure_sources(seed: int) -> None:
    """Print how often whole texts and quotes of the printed editions reach their record."""
    sample = sample_editions(SAMPLE_SIZE, seed)
    matches = corroboration.find_sources(sample.select("text"), 3)
    recognized = select_own(matches.filter(match="record"), sample)
    print(f"whole texts recognized: {recognized['row'].n_unique() / len(sample):.3f}")
    faithful = recognized.filter(pl.col("change").is_null())["row"].n_unique()
    print(f"  with no change of meaning: {faithful / recognized['row'].n_unique():.3f}")
    for keep_blessings in (False, True):
        quotes = make_quotes(sample, seed, keep_blessings=keep_blessings)
        traced = select_own(corroboration.find_sources(quotes.select("text"), QUOTE_RANKS), quotes)
        share = traced["row"].n_unique() / len(quotes)
        print(f"quotes traced ({keep_blessings=}): {share:.3f} of {len(quotes):,}")


if __name__ == "__main__":
    measure_sources(seed=2)
    measure_parallels()
