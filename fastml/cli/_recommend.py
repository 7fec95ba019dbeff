"""fastml recommend"""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import fastml
from fastml._base.errors import placing_rows
from fastml.cli._messages import note, printable, table
from fastml.cli._options import Encoding, EscapeFormulas, Header, Separator
from fastml.io._atomic import check_distinct

_ROLES = ("user", "item", "tag")
_ROW_NUMBERS = re.compile(r"column_\d+|unnamed.*|index|id")


def recommend(
    tags: Annotated[
        Path, Argument(help="A table of users, items and tags, or a saved recommender.")
    ],
    user: Annotated[
        list[str] | None, Option(metavar="ID", help="May be repeated. By default, every user.")
    ] = None,
    n: Annotated[int, Option("-n", min=1, help="How many items for each user.")] = 10,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="Write .csv, .tsv or .parquet instead of printing.",
        ),
    ] = None,
    columns: Annotated[
        str | None,
        Option(
            metavar="USER,ITEM,TAG",
            help="By default, those with such names, or else the first three.",
        ),
    ] = None,
    weighting: Annotated[
        Literal["count", "tfidf", "tfidf++"] | None,
        Option(case_sensitive=False, help="By default tfidf."),
    ] = None,
    expand_tags: Annotated[
        int | None, Option(min=0, help="Add similar tags, up to this many a user.")
    ] = None,
    save: Annotated[Path | None, Option(metavar="MODEL", help="Save the recommender.")] = None,
    escape_formulas: EscapeFormulas = True,
    encoding: Encoding = "utf-8",
    separator: Separator = None,
    header: Header = None,
) -> None:
    """Recommend items by the tags that users gave."""
    from fastml.io._model_file import is_model_file
    from fastml.io._source import Dialect

    for path in filter(None, (output, save)):
        check_distinct(path, tags)
    if output and save and output.expanduser().resolve() == save.expanduser().resolve():
        raise ValueError(f"--output and --save are both {save}: choose two names")
    if not is_model_file(tags):
        model = _fitted(tags, columns, weighting or "tfidf", Dialect(encoding, separator, header))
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
    known = {str(each): each for each in everyone}
    for unknown in (each for each in user or () if each not in known):
        note(f"the user {unknown!r} is unknown, and gets the most popular items")
    users = [known.get(each, each) for each in user] if user else everyone
    lists = zip(users, model.recommend_many(users, n), strict=True)
    rows = [(who, item, score) for who, scored in lists for item, score in scored]
    return (
        _write(rows, output, escape_formulas) if output else _show(model, rows, set(known.values()))
    )


def _fitted(path: Path, columns: str | None, weighting: str, dialect: Any) -> Any:
    from fastml.io._tables import read_as_text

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

    from fastml.io._writers import output_format, write_frames

    if output_format(path) == ".npy":
        raise ValueError(f"{path} must be a table: write CSV or Parquet")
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
