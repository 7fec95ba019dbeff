"""fastml recommend"""

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import IntRange, argument, command, option

import fastml
from fastml._base.errors import placing_rows
from fastml._base.input.vocabulary import UNSEEN, Vocabulary
from fastml._base.lettering import printable
from fastml._errors import InputError
from fastml.cli import _options
from fastml.cli._messages import note, table
from fastml.io import check_distinct, check_polars_usable

if TYPE_CHECKING:
    from fastml.recommend._recommender import Weighting

_ROLES = ("user", "item", "tag")
_ROW_NUMBERS = re.compile(r"column_\d+|unnamed.*|index|id")


@command
@argument("tags", type=Path, help="A table of users, items and tags, or a saved recommender.")
@option("--user", metavar="ID", multiple=True, help="May be repeated. By default, every user.")
@option("-n", type=IntRange(1), default=10, help="How many items for each user.")
@_options.output("OUT", "Write .csv, .tsv or .parquet instead of printing.", required=False)
@option(
    "--columns",
    metavar="USER,ITEM,TAG",
    help="By default, those with such names, or else the first three.",
)
@option("--weighting", type=_options.one_of("count", "tfidf", "tfidf++"), help="By default tfidf.")
@option("--expand-tags", type=IntRange(0), help="Add similar tags, up to this many a user.")
@option("--save", type=Path, metavar="MODEL", help="Save the recommender.")
@_options.escape_formulas
@_options.encoding
@_options.separator
@_options.header
@_options.missing
@_options.quoting
@_options.sheet
def recommend(
    tags: Path,
    user: tuple[str, ...],
    n: int,
    output: Path | None,
    columns: str | None,
    weighting: Weighting | None,
    expand_tags: int | None,
    save: Path | None,
    escape_formulas: bool,
    **dialect: Any,
) -> None:
    """Recommend items by the tags that users gave."""
    from fastml.io import is_model_file
    from fastml.io.tables import Dialect

    for path in filter(None, (output, save) if str(tags) != "-" else ()):
        check_distinct(path, tags)
    if output and save and output.expanduser().resolve() == save.expanduser().resolve():
        raise ValueError(f"--output and --save are both {save}: choose two names")
    if not is_model_file(tags):
        model = _fitted(tags, columns, weighting or "tfidf", Dialect(**dialect))
    elif not isinstance(model := fastml.load(tags), fastml.TagRecommender):
        raise ValueError(f"{tags} holds a {type(model).__name__}, not a recommender")
    elif weighting not in (None, model.weighting):
        raise ValueError(f"{tags} was fitted with --weighting {model.weighting}")
    if expand_tags is not None:
        model.set_params(expand_tags=expand_tags)
    if save:
        model.save(save)
        if not (user or output):
            return print(printable(f"Saved the recommender as {save}"))

    everyone = model.users_
    known, users = set(everyone), _named_users(user, everyone) if user else everyone
    lists = zip(users, model.recommend_many(users, n), strict=True)
    for unknown in (each for each in users if each not in known):
        note(f"the user {unknown!r} is unknown, and gets the most popular items")
    rows = [(who, item, score) for who, scored in lists for item, score in scored]
    return _write(rows, output, escape_formulas) if output else _show(model, rows, known)


def _named_users(texts: tuple[str, ...], everyone: list[Any]) -> list[Any]:
    """The user that each text spells, or else the text."""
    by_text, vocabulary = {str(each): each for each in everyone}, Vocabulary(everyone)
    for text in set(texts) - by_text.keys():
        # The model itself decides whether an id of another type is an error.
        with suppress(InputError):
            if (code := vocabulary.find([text], None, ())[0]) != UNSEEN:
                by_text[text] = everyone[code]
    return [by_text.get(text, text) for text in texts]


def _fitted(path: Path, columns: str | None, weighting: Weighting, dialect: Any) -> Any:
    from fastml.io.tables import read_as_text

    triples = read_as_text(path, dialect, columns.split(",") if columns else None)
    if triples.frame.width < 3 or (columns and triples.frame.width > 3):
        raise ValueError(f"{path}: three columns are needed, for the user, the item and the tag")
    names = triples.frame.columns if columns else _guess_roles(triples.frame.columns)
    with placing_rows(triples.place, path):
        return fastml.TagRecommender(weighting).fit(*triples.frame[names])


def _guess_roles(names: list[str]) -> list[str]:
    """A column with a role's name takes it. The others go mostly by position."""
    plain = {re.sub(r"[\W_]*(ids?|s)$", "", name.casefold()): name for name in reversed(names)}
    named = [plain.get(role) for role in _ROLES]
    others = [name for name in names if name not in named]
    if any(named):
        # Beside userId, the item is likely to be movieId.
        likely = [name for name in others if not _ROW_NUMBERS.fullmatch(name.casefold())]
        likely.sort(key=lambda name: name.casefold().startswith(_ROLES))
        likely.sort(key=lambda name: named[0] is None or not name.casefold().endswith("id"))
        others = list(dict.fromkeys(likely + others))
    chosen = [name or others.pop(0) for name in named]
    if len(names) > len(_ROLES) and not all(named):
        note(f"the user, item and tag are taken to be {', '.join(chosen)}; --columns names others")
    return chosen


def _write(rows: list[tuple[Any, Any, float]], path: Path, escape_formulas: bool) -> None:
    import polars as pl

    from fastml.io import output_format, write_frames

    if output_format(path) == ".npy":
        raise ValueError(f"{path} must be a table: write CSV or Parquet")
    check_polars_usable()
    schema = {"user": pl.String, "item": pl.String, "score": pl.Float64}
    frame = pl.DataFrame(
        [(str(who), str(item), score) for who, item, score in rows], schema, orient="row"
    )
    write_frames(path, iter([frame]), escape_formulas, text_width=0)
    print(printable(f"Wrote {len(rows):,} recommendations to {path}"))


def _show(model: Any, rows: list[tuple[Any, Any, float]], known: set[Any]) -> None:
    def reason(who: Any, item: Any) -> str:
        return (
            ", ".join(str(tag) for tag, _ in model.explain(who, item)[:3])
            if who in known
            else "popular"
        )

    lines = [(who, item, f"{score:.4g}", reason(who, item)) for who, item, score in rows]
    print(table([("User", "Item", "Score", "Because"), *lines]))
