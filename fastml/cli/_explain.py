"""fastml explain"""

import json
import sys
from pathlib import Path

from click import command, option

import fastml
from fastml.cli import _options
from fastml.cli._messages import printable
from fastml.cli._pictures import save_picture
from fastml.io import check_distinct, replacing

_FORM_OF_SUFFIX = {
    ".dot": "dot",
    ".json": "json",
    ".sql": "sql",
    ".png": "png",
    ".svg": "png",
    ".pdf": "png",
}


@command
@_options.model_file
@option(
    "--format",
    "form",
    type=_options.one_of("rules", "text", "dot", "json", "sql", "png"),
    help="By default rules, unless the output's name says.",
)
@_options.output(
    "FILE", "By default text is printed, and a picture goes beside the model.", required=False
)
def explain(model: Path, form: str | None, output: Path | None) -> None:
    """Show a tree as rules, text, Graphviz, JSON, SQL or a picture."""
    tree = fastml.load(model)
    if not hasattr(tree, "tree_"):
        raise ValueError(
            f"{model} holds a {type(tree).__name__}, and only trees have rules to show"
        )
    chosen = form or _FORM_OF_SUFFIX.get(output.suffix.lower() if output else "", "rules")
    if chosen == "png" and output is None:
        output = model.with_name(f"{model.name}.png")
    if output:
        check_distinct(output, model)
    if chosen == "png" and output:
        save_picture(tree.plot().figure, output)
        print(printable(f"Drew the tree in {output}"))
        return
    writers = {
        "rules": lambda: str(tree.rules()),
        "text": tree.export_text,
        "dot": tree.export_graphviz,
        "json": lambda: json.dumps(tree.to_dict(), indent=1),
        "sql": tree.to_sql,
    }
    text = writers[chosen]()
    if output:
        with replacing(output) as file:
            file.write(f"{text}\n".encode())
    else:
        # SQL must keep its literals exact, except where they could drive a terminal.
        print("\n".join(map(printable, text.split("\n"))) if sys.stdout.isatty() else text)
