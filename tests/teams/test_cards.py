import json
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from app.channels.teams import cards, forms, messages
from app.channels.teams.elements import fits, text
from app.core import markdown
from app.core.results import Citation, ProposalState, Statement
from plugins.base import Table
from plugins.office.recurrence import Recurrence
from tests.support.chats import elements, shown
from tests.teams.samples import MADRID, MAIL, MARKUP, MEETING, PAGE, answer, proposal

markup = st.lists(st.sampled_from([*MARKUP.split(), *"{}\\*_`[]()<>&#|~!\n ñ", "&lt;", "www.a.com", "    "])).map(
    "".join
)


def verbs(card):
    return [action.get("verb", action["type"]) for action in card["actions"]]


def untouched(card):
    return {each["id"]: each["value"] for each in elements(card) if each.get("type", "").startswith("Input.")}


def wire(message):
    return message.model_dump(mode="json", exclude_none=True)


def test_a_proposal_shows_everything_and_carries_only_its_id():
    card = cards.proposal_card(proposal(warnings=("Outside the company.",)), MADRID, PAGE)
    for part in ("ana@example.com", "Q3 report", "Hello Ana,", "It is ready.", "⚠ Outside", "25 Mar 2027, 13:00"):
        assert part in shown(card)
    assert verbs(card) == ["approve", "edit", "reject"]
    assert [action["data"] for action in card["actions"]] == [{"id": "p1"}] * 3


@pytest.mark.parametrize("state", [state for state in get_args(ProposalState) if state != "pending"])
def test_only_a_pending_proposal_can_be_approved(state):
    expected = ["happened", "did_not_happen"] if state == "unknown" else []
    assert verbs(cards.proposal_card(proposal(state=state), MADRID, PAGE)) == expected


@pytest.mark.parametrize("body", ["😀" * 20_000, "a\n" * 2000, "{" * 3000])
def test_what_cannot_be_shown_whole_cannot_be_approved(body):
    card = cards.proposal_card(proposal(MAIL | {"body": body}), MADRID, PAGE)
    assert fits(card)
    assert verbs(card) == ["Action.OpenUrl", "reject"]
    assert "too long" in shown(card) and "Q3 report" not in shown(card)


def test_the_longest_ordinary_mail_can_be_approved():
    body = "\n\n".join(["word " * 79] * 50)
    assert "approve" in verbs(cards.proposal_card(proposal(MAIL | {"body": body}), MADRID, PAGE))


@given(markup)
def test_card_text_is_whole_and_no_run_holds_a_template(value):
    blocks = text(value)
    assert shown(blocks).split() == value.split()
    assert not any("{{" in run["text"] for block in blocks for run in block["inlines"])


@given(markup.filter(str.strip))
def test_message_text_makes_no_link_image_tag_or_emphasis(value):
    """Even for a reader that takes HTML and knows no backslash escapes."""
    written = messages.sentence(value).text
    inlines = [token for block in MarkdownIt().disable("escape").parse(written) for token in block.children or ()]
    assert {token.type for token in inlines} <= {"text", "softbreak", "hardbreak"}
    assert "".join("".join(token.content for token in inlines).split()) == "".join(value.split())
    assert "://" not in written


def test_tables_and_previews_leave_the_prose():
    table, mail = Table(columns=("Category", "Spend"), rows=(("Travel | air", "1.200,50 €"),)), proposal()
    prose = ["By category: [1]", markdown.table(table), "Approve this:", markdown.preview(mail.preview)]
    finding = Statement(statement="By category:", status="verified", citations=(1,), table=table)
    query = Citation(n=1, kind="query", source="expenses", sql="SELECT 1")
    whole = answer("\n\n".join(prose), findings=(finding,), citations=(query,), proposals=(mail,))
    words, grid = map(wire, messages.of_answer(whole, PAGE))
    assert words["text"] == "By category: [1]\n\nApprove this:"
    (claim,) = words["entities"][0]["citation"]
    assert (claim["appearance"]["abstract"], claim["appearance"]["url"]) == ("SELECT 1", f"{PAGE}/citations/1")
    assert "Travel | air" in shown(grid["attachments"])


def test_a_citation_opens_the_sums_that_were_worked_out_from_it():
    finding = Statement(statement="€7 over.", status="verified", citations=(1,), working=("€52 − €45 = €7",))
    rule = Citation(n=1, kind="document", source="meals.md", quote="Up to €45.")
    (words,) = map(wire, messages.of_answer(answer("€7 over. [1]", findings=(finding,), citations=(rule,)), PAGE))
    assert "€52 − €45 = €7" in words["entities"][0]["citation"][0]["appearance"]["text"]


@pytest.mark.parametrize(("columns", "rows"), [(2, 1000), (30, 200), (500, 3)])
def test_a_large_table_fits_and_says_what_it_left_out(columns, rows):
    card = cards.table_card("All", Table(columns=("c",) * columns, rows=(("x" * 300,) * columns,) * rows), "en", PAGE)
    assert fits(card)
    assert f" of {rows} rows." in shown(card)


@pytest.mark.parametrize("quote", ["word " * 400, '{"\n' * 400])
def test_a_huge_answer_is_split_within_every_limit_and_loses_nothing(quote):
    cited = [Citation(n=n, kind="document", source=f"{n}-{'x' * 200}.pdf", page=2, quote=quote) for n in range(1, 26)]
    prose = "\n\n".join([" ".join(f"[{n}]" for n in range(1, 26)), *["ü" * 3000] * 30, "&" * 30_000])
    parts = [wire(part) for part in messages.of_answer(answer(prose, citations=tuple(cited)), PAGE)]
    assert all(map(fits, parts))
    assert [len(part["entities"][0].get("citation", ())) for part in parts[:2]] == [20, 0]
    whole = "".join(part["text"] for part in parts)
    assert (whole.count("ü"), whole.count("&")) == (90_000, 30_000)
    assert "[25] 25-x" in whole


@pytest.mark.parametrize(
    "arguments",
    [MAIL, MEETING, {"n": 3, "note": " two\r\nlines ", "tags": ["a,b"], "at": "2027-01-01T10:00:30", "deep": {"a": 1}}],
)
def test_an_untouched_form_changes_nothing(arguments):
    typed = untouched(forms.form_card(proposal(arguments), MADRID))
    assert forms.changes(proposal(arguments), MADRID, {key: value for key, value in typed.items() if value}) == {}


def test_a_form_reads_each_kind_of_value_and_only_editable_fields():
    meeting = proposal(MEETING, editable=tuple(MEETING.keys() - {"subject"}))
    typed = untouched(forms.form_card(meeting, MADRID))
    assert (typed["field_start"], typed["field_start_time"]) == ("2027-03-26", "10:00")
    typed |= {"field_start": "2027-03-29", "field_attendees": "a@example.com; b@example.com,", "field_online": "false"}
    assert forms.changes(meeting, MADRID, typed | {"field_subject": "Other", "field_room": "r@example.com"}) == {
        "start": "2027-03-29T10:00:00+02:00",  # The clocks have changed by then.
        "attendees": ["a@example.com", "b@example.com"],
        "room": "r@example.com",
        "online": False,
    }


def test_a_form_changes_how_a_meeting_repeats_and_the_answer_to_an_invitation():
    def changed(arguments, **typed):
        card = proposal(arguments)
        typed = untouched(forms.form_card(card, MADRID)) | {f"field_{name}": value for name, value in typed.items()}
        return forms.changes(card, MADRID, typed)

    twice = {"recurrence": {"every": "week", "interval": 1, "weekdays": [0, 3], "count": 4}}
    assert changed(twice) == changed({"recurrence": None}) == {}
    assert changed(twice, recurrence="-") == {"recurrence": None}
    longer = Recurrence.model_validate(changed(twice, recurrence_count="6")["recurrence"])
    assert longer == Recurrence(every="week", weekdays=(0, 3), count=6)
    daily = Recurrence.model_validate(changed(twice, recurrence="day", recurrence_count="")["recurrence"])
    assert daily == Recurrence(every="day")
    assert changed({"response": "accept", "comment": ""}, response="decline") == {"response": "decline"}


def test_an_input_that_teams_leaves_out_was_emptied():
    mail = proposal(MAIL | {"cc": ["luis@example.com"]})
    typed = untouched(forms.form_card(mail, MADRID))
    del typed["field_cc"], typed["field_body"]
    assert forms.changes(mail, MADRID, typed) == {"cc": [], "body": ""}


@given(st.dictionaries(st.sampled_from(["field_start", "field_start_time", "field_online"]), st.text() | st.integers()))
def test_any_input_gives_changes_that_can_be_stored(typed):
    assert json.dumps(forms.changes(proposal(MEETING), MADRID, typed))
