"""Where one request ends and the next begins."""

import pytest

from app.team.clauses import cut


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Send this to Marta", True),
        ("Email her the total", True),
        ("Mándale lo que has encontrado", True),
        ("What did we spend this year?", False),
        ("Give me the total for Legal", False),
        ("¿Cuánto gastamos en lo que va de año?", False),
    ],
)
def test_a_date_or_a_description_does_not_point_back(text, expected):
    [clause] = cut(text, ())
    assert clause.points_back is expected


@pytest.mark.parametrize(
    ("text", "gists"),
    [
        ("Recap the rules. And what did we spend in May?", ["Recap the rules.", "what did we spend in May?"]),
        ("¿Hay tope? ¿Y cuánto gastó Legal en mayo?", ["¿Hay tope?", "¿cuánto gastó Legal en mayo?"]),
        ("¿Hay tope? ¿Y en Berlín?", ["¿Hay tope?", "¿Y en Berlín?"]),
        ("And what did we spend in May?", ["And what did we spend in May?"]),
    ],
)
def test_a_whole_later_request_is_read_without_its_link(text, gists):
    assert [clause.gist for clause in cut(text, ())] == gists


@pytest.mark.parametrize(
    ("text", "gist"),
    [
        ("Coméntale a Hugo Sanz que el tope de gasto sube", "Coméntale a Hugo Sanz que"),
        ("Write to Hugo saying the expense policy has changed", "Write to Hugo saying"),
        ("What is the policy saying about taxis?", "What is the policy saying about taxis?"),
        ("Dime a quién hay que avisar", "Dime a quién hay que avisar"),
    ],
)
def test_a_dictated_message_does_not_decide_the_route(text, gist):
    assert [clause.gist for clause in cut(text, ())] == [gist]
