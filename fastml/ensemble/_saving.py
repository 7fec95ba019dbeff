"""What the file of a forest holds. docs/model-files.md describes the fields."""

import numpy as np

from fastml._base.estimator.parameters import check_count
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State, require
from fastml._base.persistence.schemas import restored_names
from fastml.ensemble._model import ForestModel, Member
from fastml.tree import _kernels
from fastml.tree._outcomes import Outcomes, majorities
from fastml.tree._packing import narrowed, packed
from fastml.tree._saving import restored_tree, restored_tree_schema, table_state


def model_state(model: ForestModel) -> State:
    return table_state(model.schema, model.outcomes) | {
        "trees": [
            narrowed(member.tree, not majorities(model.outcomes)) for member in model.members
        ],
        "seeds": [member.seed for member in model.members],
        "output_names": model.output_names,
        "max_features": model.max_features,
        "oob_score": model.oob_score,
    }


def restored_model(state: State, outcomes: Outcomes, owner: str) -> ForestModel:
    schema = restored_tree_schema(state, owner)

    def member(tree_state: State, seed: int) -> Member:
        tree = restored_tree(tree_state, schema, outcomes)
        # Only leaves keep their estimates, so no row may end elsewhere.
        has_branches = (tree.missing_branch >= 0) & (
            ~np.isnan(tree.threshold) | (tree.unseen_branch >= 0)
        )
        require((has_branches | tree.is_leaf).all(), "branches")
        return Member(packed(tree), check_count("seed", seed, 0))

    trees, seeds = (fields.field(state, name, list) for name in ("trees", "seeds"))
    require(trees and isinstance(state["oob_score"], float | None), "forest")
    return ForestModel(
        tuple(map(member, trees, seeds, strict=True)),
        schema,
        outcomes,
        _kernels,
        restored_names(state["output_names"]),
        check_count("max_features", state["max_features"]),
        state["oob_score"],
    )
