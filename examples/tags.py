"""Compare the three weightings on a table of users, items and tags, such as MovieLens's."""

import argparse
from pathlib import Path

from fastml import TagRecommender, read_table

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("table", type=Path, help="its first columns are the user, the item and the tag")
users, items, tags = read_table(parser.parse_args().table)[:, :3]

for weighting in ("count", "tfidf", "tfidf++"):
    scores = TagRecommender(weighting).evaluate(users, items, tags)
    print(f"{weighting:8} recall {scores.recall:.3f}, coverage {scores.coverage:.3f}")

model, user = TagRecommender().fit(users, items, tags), users[0]
for item, _ in model.recommend(user, 3):
    reasons = ", ".join(str(tag) for tag, _ in model.explain(user, item))
    print(f"User {user} may like item {item}, because of: {reasons}")
