"""Worded answers, such as Disagree, Neutral and Agree, become scores.

The order comes from numbers in the answers, from English wording, or, in any language, from
which answers the same people give to the questions that share a scale.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gmm_core.arrays import Ints
from gmm_core.notes import Note, NoteKind
from gmm_core.tables.name_hints import names_codes
from gmm_core.tables.reading.cells.columns import Column, unreadable_note
from gmm_core.tables.reading.cells.grid import filled
from gmm_core.tables.reading.cells.spellings import Kind, kind_of
from gmm_core.tables.reading.choices import Choices, Scores, in_order
from gmm_core.tables.roles import is_checklist
from gmm_core.wording import listed, quoted

_LEAST_LEVELS, _MOST_LEVELS = 3, 12  # two make a flag; 0 to 10 and "don't know" are twelve
_MOST_OFF_SCALE = 2  # answers such as "don't know"
_ROWS_JUDGED = 5_000
_LEAST_QUESTIONS = 3  # two columns with the same words are as often from and to, or home and away
_MOST_QUESTIONS = 30  # of which the answers are compared
_LEAST_CONTRAST = 5  # standard errors by which neighbouring answers must go together more often

_ATTITUDE = re.compile(
    r"(?:(?P<strong>strongly|very|completely|totally|extremely|definitely|highly|fully) "
    r"|(?P<weak>somewhat|slightly|mildly|rather|partly|fairly|moderately|mostly|tend to) )?"
    r"(?P<against>dis|un|not )?(?:agree|satisfied|likely|important|happy|comfortable|approve)"
    r"(?P<after> strongly| completely)?"
)
_NEUTRAL = re.compile(r"neutral|undecided|neither\b.*")
_LADDERS = (
    "never|almost never|very rarely|rarely|seldom|occasionally|sometimes|about half the time|often"
    "|frequently|very often|usually|most of the time|almost always|always",
    "terrible|very poor|very bad|poor|bad|fair|average|good|very good|excellent",
    "not at all|a little|slightly|somewhat|moderately|quite a bit|very|a lot|very much|extremely",
)
_CHECKS = {"no": 0, "n": 0, "false": 0, "yes": 1, "y": 1, "true": 1}
_NUMBERED = re.compile(r"\(?(\d{1,2})(?:[-–=:.) ]+\D+)?|\D+ \((\d{1,2})\)")


def with_scores(columns: Mapping[str, Column], lines: Ints, choices: Choices) -> dict[str, Column]:
    """A column's own `levels` are those that its file declares."""
    known = {name: column.levels for name, column in columns.items() if column.levels}
    known |= {name: earlier.levels for name, earlier in choices.like.items() if earlier.levels}
    known |= choices.levels
    # Where the earlier file had words and the new one has their scores, those are left alone.
    worded = {name: column for name, column in columns.items() if _has_words(column)}
    answers = {
        name: _cells(column)[:_ROWS_JUDGED].to_pylist()
        for name, column in worded.items()
        if name not in known and not names_codes(name)
    }
    done = dict(columns)
    for names, words in _sharing_answers(answers):
        scores = _by_wording(words, len(names))
        if is_checklist(len(names), len(columns) - len(worded)):
            scores = scores or _yes_or_no(words)
        is_guess = not scores and len(names) >= _LEAST_QUESTIONS and len(words) >= _LEAST_LEVELS
        if is_guess:
            scores = _by_company(words, [answers[name] for name in names])
        if scores or is_guess:
            first = columns[names[0]]
            done[names[0]] = replace(first, notes=[*first.notes, _note(names, scores, is_guess)])
        done |= {name: _scored(name, done[name], scores, lines) for name in names if scores}
    alike: dict[tuple, list[str]] = {}
    for name in (name for name in worded if name in known):
        done[name] = replace(columns[name], levels={})
        if known[name]:
            done[name] = _scored(name, columns[name], known[name], lines)
            alike.setdefault(tuple(known[name].items()), []).append(name)
    for names in alike.values():
        done[names[0]].notes.append(_note(names, known[names[0]], False))
    return done


def _has_words(column: Column) -> bool:
    kind = column.values.dtype.kind
    return kind == "O" or (column.cells is not None and bool(column.unreadable))


def _cells(column: Column) -> pa.Array:
    if column.cells is not None:
        return column.cells
    return pa.array(column.values.astype("str").fillna("").tolist(), pa.string())


def _sharing_answers(answers: Mapping[str, list[str]]) -> list[tuple[list[str], list[str]]]:
    """Groups of columns that draw on one small set of words, and those words."""
    groups: list[tuple[list[str], dict[str, str]]] = []
    spellings = {name: set(cells) for name, cells in answers.items()}
    for name in sorted(spellings, key=lambda name: -len(spellings[name])):
        if len(spellings[name]) > 2 * _MOST_LEVELS:
            continue
        cells = sorted(spellings[name], reverse=True)
        words = {c.lower(): c for c in cells if kind_of(c) in (Kind.TEXT, Kind.NUMBER)}
        for names, pool in groups:
            if len(words.keys() & pool.keys()) > max(1, len(words) / 2):
                names.append(name)
                pool.update(words | pool)
                break
        else:
            groups.append(([name], words))
    return [
        ([name for name in answers if name in names], sorted(pool.values()))
        for names, pool in groups
        if 1 < len(pool) <= _MOST_LEVELS and Kind.TEXT in map(kind_of, pool.values())
    ]


def _by_wording(words: list[str], questions: int) -> Scores:
    numbered = {
        word: int(found[1] or found[2]) for word in words if (found := _NUMBERED.fullmatch(word))
    }
    bare = [word for word in words if word.isdigit()]
    # "1 - Rome" alone is a category. Words at the ends only, or in several columns, are a scale.
    if _is_scale(numbered, words) and len(numbered) > len(bare) and (bare or questions > 1):
        return dict(sorted(numbered.items(), key=lambda item: item[1]))
    plain = {word: re.sub(r"^[\d\W]+|[\d\W]+$", "", word.lower()) for word in words}
    candidates = [{word: rank for word in words if (rank := _attitude(plain[word])) is not None}]
    for ladder in (ladder.split("|") for ladder in _LADDERS if questions > 1):
        candidates.append({w: ladder.index(plain[w]) for w in words if plain[w] in ladder})
    ranks = next((ranks for ranks in candidates if _is_scale(ranks, words)), {})
    return in_order(sorted(ranks, key=ranks.__getitem__))


def _yes_or_no(words: list[str]) -> Scores:
    scores = {word: _CHECKS[word.lower()] for word in words if word.lower() in _CHECKS}
    is_enough = sorted(scores.values()) == [0, 1] and len(words) <= 2 + _MOST_OFF_SCALE
    return dict(sorted(scores.items(), key=lambda item: item[1])) if is_enough else {}


def _is_scale(ranks: Mapping[str, int], words: list[str]) -> bool:
    is_enough = len(ranks) >= max(_LEAST_LEVELS, len(words) - _MOST_OFF_SCALE)
    return is_enough and len(set(ranks.values())) == len(ranks)


def _attitude(word: str) -> int | None:
    """From -4 to 4."""
    if _NEUTRAL.fullmatch(word):
        return 0
    if word.startswith("not at all ") and _ATTITUDE.fullmatch(word.removeprefix("not at all ")):
        return -4
    if not (found := _ATTITUDE.fullmatch(word)):
        return None
    strength = 3 if found["strong"] or found["after"] else 1 if found["weak"] else 2
    strength += found["strong"] in ("extremely", "completely")
    return -strength if found["against"] else strength


def _by_company(words: list[str], answers: Sequence[list[str]]) -> Scores:
    """Correspondence analysis of the answers that one person gives to two questions."""
    size, places = len(words), {word.lower(): at for at, word in enumerate(words)}
    coded = [
        np.array([places.get(cell.lower(), size) for cell in cells])
        for cells in answers[:_MOST_QUESTIONS]
    ]
    seen, expected = np.zeros((2, size, size))
    for first, second in combinations(coded, 2):
        pairs = np.bincount(first * (size + 1) + second, minlength=(size + 1) ** 2)
        pairs = pairs.reshape(size + 1, -1)[:size, :size]
        by_chance = np.outer(pairs.sum(axis=1), pairs.sum(axis=0)) / max(1, pairs.sum())
        # A question put the other way round would cancel the others.
        if np.trace(pairs) >= np.trace(by_chance):
            seen += pairs + pairs.T
            expected += by_chance + by_chance.T
    totals = seen.sum(axis=0)
    if not totals.all():
        return {}
    axis = np.linalg.eigh((seen - expected) / np.sqrt(np.outer(totals, totals)))[1][:, -1]
    order = np.argsort(axis / np.sqrt(totals))
    # Categories without an order also go with themselves, but no more with one than another.
    apart = np.abs(np.subtract.outer(*[np.argsort(order)] * 2))
    near, far = seen[apart == 1].sum() / 2, seen[apart > 1].sum() / 2
    share = expected[apart == 1].sum() / max(1, expected[apart > 0].sum())
    error = np.sqrt((near + far) * share * (1 - share))
    if near - share * (near + far) <= _LEAST_CONTRAST * error:
        return {}
    ordered = [words[at] for at in order]
    # Languages add a word or a syllable to say no, so the longer end is the low one.
    low, high = "".join(ordered[: size // 2]), "".join(ordered[-(size // 2) :])
    return in_order(ordered if len(low) >= len(high) else ordered[::-1])


def _scored(name: str, column: Column, scores: Scores, lines: Ints) -> Column:
    cells = _cells(column)
    coded = cells.dictionary_encode()
    by_word = {f"{score:g}": score for score in scores.values()}
    by_word |= {word.lower(): score for word, score in scores.items()}
    words = pc.utf8_lower(coded.dictionary).to_pylist()
    values = np.array([by_word.get(word, np.nan) for word in words], float)[
        coded.indices.to_numpy()
    ]
    written = filled(cells)
    off = written & np.isnan(values)
    notes = [note for note in column.notes if note.kind is NoteKind.SCALE]
    notes += unreadable_note(name, cells.filter(off), lines[off])
    typed = zip(np.flatnonzero(written).tolist(), cells.filter(written).to_pylist(), strict=True)
    return Column(pd.Series(values), notes, unreadable=dict(typed), levels=scores)


def _note(names: list[str], scores: Scores, is_guess: bool) -> Note:
    columns = listed([quoted(name) for name in names])
    order = ", ".join(f"{quoted(word)} = {score:g}" for word, score in scores.items())
    text = f"The answers in {columns} were read as scores: {order}."
    if not scores:
        text = f"{columns} share their answers. If these form a scale, give its levels in order."
    elif is_guess:
        text += " The order was inferred from which answers go together, so check it."
    return Note(NoteKind.SCALE, text, names[0])
