import polars as pl
import pytest

from silsilah.hadith.grading.conditions import apply_rules, judge_chains

INVENTED_MATN = "من غرس نخلة في طريق القوافل فله ظلها يوم الحر"
QUOTE = pl.Struct({"critic": pl.String, "verdict": pl.String})

# The columns that the rules read, with the values of a sound, identified link.
SOUND_LINK = {
    "route": ("main", pl.String),
    "term": ("from", pl.String),
    "rank": (3, pl.Int8),
    "layer": (8, pl.Int8),
    "probability": (1.0, pl.Float32),
    "unreliability": (0.03, pl.Float32),
    "hearing_period": (None, pl.String),
    "is_raised": (True, pl.Boolean),
    **dict.fromkeys(["is_companion", "is_unnamed", "is_heard", "is_confused"], (False, pl.Boolean)),
    **dict.fromkeys(["is_record", "is_in_sahih", "is_doubtful"], (False, pl.Boolean)),
    **dict.fromkeys(["is_disputed", "is_disputed_companion"], (False, pl.Boolean)),
    **dict.fromkeys(["born", "died", "died_estimate", "mudallis"], (None, pl.Int16)),
    **dict.fromkeys(["judged_count", "rejected_count", "broken_count"], (None, pl.Int32)),
    **dict.fromkeys(["link_count", "heard_count", "sahih_count"], (0, pl.Int32)),
    **dict.fromkeys(["sahih_narration_count", "critic_count", "blame_count"], (0, pl.Int32)),
    "mean_verdict": (None, pl.Float32),
    **dict.fromkeys(
        ["accusation_quote", "exception_quote", "unheard_quote", "name_quote"], (None, QUOTE)
    ),
}


def build_links(*chains):
    """Apply the rules to chains of one text, each a list of overrides of `SOUND_LINK`.

    The first link is a Companion, and the narrators are numbered by position, unless overridden.
    """
    defaults = {name: value for name, (value, _) in SOUND_LINK.items()}
    companion = {"is_companion": True, "rank": 1, "layer": 1, "unreliability": 0.0}
    rows = [
        {"row": 0, "chain": chain, "position": position, "narrator": position}
        | defaults
        | (companion if position == 1 else {})
        | {"is_last": position == len(links)}
        | overrides
        for chain, links in enumerate(chains, start=1)
        for position, overrides in enumerate(links, start=1)
    ]
    dtypes = {name: dtype for name, (_, dtype) in SOUND_LINK.items()} | {"narrator": pl.Int32}
    student_columns = ["layer", "born", "died", "died_estimate", "mudallis", "probability"]
    links = pl.DataFrame(rows, schema_overrides=dtypes).with_columns(
        pl.col(student_columns).shift(-1).over("chain").name.prefix("student_"),
        student=pl.col("narrator").shift(-1).over("chain"),
    )
    return apply_rules(links)


@pytest.fixture(scope="session")
def make_faults():
    return build_links


@pytest.fixture(scope="session")
def make_chains():
    return lambda *chains: judge_chains(build_links(*chains))


@pytest.fixture(scope="session")
def make_texts():
    """Texts from chains given as names, from the compiler's teacher back to the source."""

    def make(*chains, matn=INVENTED_MATN):
        report = f"قال قال رسول الله صلى الله عليه وسلم {matn}"
        return pl.DataFrame({"text": [f"حدثنا {' عن '.join(names)} {report}" for names in chains]})

    return make
