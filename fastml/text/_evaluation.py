"""The measures of the CoNLL 2018 shared task, and exact-span F1 for entities."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from fastml.text._blocks import Span
from fastml.text._entities import EntitySentence
from fastml.text._sentence import Sentence, Word
from fastml.text._treebank import GoldSentence


def treebank_scores(
    gold: list[GoldSentence], found: Iterable[Iterable[Sequence[Word]]]
) -> dict[str, float]:
    """`found` has the analysis of each gold sentence's text."""
    correct, totals = Counter[str](), Counter[str]()
    for sentence, analysis in zip(gold, found, strict=True):
        tags = sentence.upos, sentence.xpos
        gold_heads = sentence.heads or [0] * len(sentence.forms)
        wanted = _facts(sentence.spans, sentence.forms, *tags, gold_heads, sentence.relations)
        words: dict[Any, dict[str, Any]] = {}
        for part in analysis:
            forms, starts, ends, upos, xpos, _, heads, relations = zip(*part, strict=True)
            spans = list(zip(starts, ends, strict=True))
            words |= _facts(spans, forms, upos, [tag or "_" for tag in xpos], heads, relations)
        measures = ["words", "upos", "xpos", *(["uas", "las"] if sentence.heads else [])]
        totals.update(dict.fromkeys(measures, len(wanted) + len(words)))
        for key in wanted.keys() & words.keys():
            correct.update(name for name in measures if wanted[key][name] == words[key][name])
    return {name: _f1(correct[name], total) for name, total in totals.items()}


def entity_score(gold: list[EntitySentence], found: list[list[Sentence]]) -> float:
    wanted = {(i, *entity) for i, sentence in enumerate(gold) for entity in sentence.entities}
    given = {
        (i, entity.type, (entity.start, entity.end))
        for i, analysis in enumerate(found)
        for sentence in analysis
        for entity in sentence.entities
    }
    return _f1(len(wanted & given), len(wanted) + len(given))


def _f1(correct: int, total: int) -> float:
    return 200 * correct / total if total else 100.0


def _facts(
    spans: Sequence[Span],
    forms: Sequence[str],
    upos: Iterable[str],
    xpos: Iterable[str],
    heads: Iterable[int | None],
    relations: Iterable[str | None],
) -> dict[Any, dict[str, Any]]:
    """What each measure compares, for each word. A word is known by its span and its spelling."""
    seen, keys = Counter[Any](), []
    for span, form in zip(spans, forms, strict=True):
        seen[span, form.lower()] += 1
        keys.append((span, form.lower(), seen[span, form.lower()]))
    facts = {}
    for key, *tags, head, relation in zip(keys, upos, xpos, heads, relations, strict=True):
        parent = keys[head - 1] if head else head
        # The shared task ignores a relation's subtype.
        arc = parent, (relation or "").partition(":")[0].lower()
        facts[key] = {"words": True, "upos": tags[0], "xpos": tags[1], "uas": parent, "las": arc}
    return facts
