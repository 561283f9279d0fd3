"""Exports of survey tools: several header rows, the tool's own columns, and worded answers."""

import numpy as np
import pandas as pd
import pytest

from gmm_core.notes import NoteKind
from gmm_core.tables.reading import read_table

ENGLISH = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
POLISH = ["Zdecydowanie nie", "Raczej nie", "Trudno rzec", "Raczej tak", "Tak"]
NUMBERED = ["1 - Not at all", "2", "3", "4", "5 - Very"]
RNG = np.random.default_rng(0)
SCORES = np.rint(RNG.normal(3, 1, (150, 1)) + RNG.normal(0, 0.7, (150, 4))).clip(1, 5).astype(int)
SCORES[:, 3] = 6 - SCORES[:, 3]


def survey(words, scores=SCORES):
    frame = pd.DataFrame(np.array(words)[scores - 1], columns=list("abcd")[: scores.shape[1]])
    return frame.to_csv(index=False).encode()


@pytest.mark.parametrize("words", [ENGLISH, POLISH, NUMBERED])
def test_worded_answers_become_scores_and_come_back_as_typed(words):
    table = read_table(survey(words))
    np.testing.assert_array_equal(table.frame[list(table.measurements)], SCORES)
    assert list(table.levels["a"]) == words
    assert table.unreadable["a"][0] == words[SCORES[0, 0] - 1]
    assert [note.kind for note in table.notes] == [NoteKind.SCALE]


def test_an_answer_off_the_scale_is_missing():
    table = read_table(survey(ENGLISH) + b"Don't know,agree,,Agree\n")
    np.testing.assert_array_equal(table.frame.iloc[-1], [np.nan, 4, np.nan, 4])


def test_categories_that_only_repeat_have_no_order():
    votes = np.where(
        RNG.random((300, 4)) < 0.7, RNG.integers(1, 5, (300, 1)), RNG.integers(1, 5, (300, 4))
    )
    assert read_table(survey(["red", "green", "blue", "gold"], votes)).labels == tuple("abcd")


def test_the_user_sets_the_order_and_a_new_file_follows_it():
    table = read_table(survey(ENGLISH), levels={"a": ENGLISH[::-1], "b": []})
    np.testing.assert_array_equal(table.frame["a"], 6 - SCORES[:, 0])
    assert table.labels == ("b",)
    new = read_table(b"a,c\nAgree,Agree\n", like=table.conventions)
    assert new.frame.iloc[0].tolist() == [2, 4]


@pytest.mark.parametrize("header_row", [None, 1])
@pytest.mark.parametrize("with_keys", [False, True])
def test_an_export_keeps_its_names_and_fits_only_the_answers(with_keys, header_row):
    names = ["Progress", "Duration (in seconds)", "ResponseId", "Q1", "Q2", "Q3", "Q4"]
    asked = [
        "Fortschritt",
        "Dauer",
        "Antwort-ID",
        *(f"Wie war das Essen am Tag {n}?" for n in "1234"),
    ]
    keys = [[f'{{"ImportId":"{name}"}}' for name in names]] * with_keys
    rows = [[*RNG.integers(1, [100, 900]), f"R_{at}", *row] for at, row in enumerate(SCORES)]
    content = pd.DataFrame([asked, *keys, *rows], columns=names).to_csv(index=False).encode()
    table = read_table(content, header_row=header_row)
    assert (len(table.frame), table.measurements) == (150, ("Q1", "Q2", "Q3", "Q4"))


@pytest.mark.parametrize("words", [ENGLISH, list("12345")])
def test_parts_of_a_question_are_named_in_the_second_row(words):
    rows = survey(words).decode().splitlines()[1:]
    body = "".join(f"{1000 + at},{row}\n" for at, row in enumerate(rows))
    table = read_table(f"Respondent ID,How was it?,,,\n,food,room,price,view\n{body}".encode())
    assert list(table.frame) == ["Respondent ID", "food", "room", "price", "view"]
    np.testing.assert_array_equal(table.frame[list(table.measurements)], SCORES)
