import email
import email.policy
import re
from datetime import timedelta

from hypothesis import example, given
from hypothesis import strategies as st

from plugins.office.export import as_eml, as_ics
from plugins.office.records import Event, Message, Person
from tests.office.clerk import MADRID, NOW

PIECES = ["=?utf-8?q?", "=0D=0A", "Bcc:_x@example.com", "?=", "C:\\New", "\\n", "año", ";", ",", "a b", "x" * 40]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)


@given(texts)
@example("=?utf-8?q?Hola=0D=0ABcc:_x@example.com?=")
def test_a_subject_or_a_name_comes_back_as_itself_and_adds_no_header(text):
    sender = Person(email="a@example.com", name=text)
    saved = as_eml(Message(id="1", sender=sender, to=("b@example.com",), subject=text, body="Hi", at=NOW))
    mail = email.message_from_bytes(saved, policy=email.policy.default)
    assert mail["Subject"] == text
    assert mail.keys()[:5] == ["From", "To", "Subject", "Date", "Message-ID"] and "Bcc" not in mail


@given(texts)
@example("C:\\New\nfolder")
def test_a_calendars_text_comes_back_as_itself(text):
    organizer = Person(email="a@example.com")
    event = Event(id="1", subject=text, start=NOW, end=NOW + timedelta(hours=1), organizer=organizer, mine=True)
    [summary] = re.findall(r"\r\nSUMMARY:(.*)\r\n", as_ics([event], MADRID, NOW).decode().replace("\r\n ", ""))
    assert (
        re.sub(r"\\(.)", lambda escape: "\n" if escape[1] in "nN" else escape[1], summary) == text
    )  # RFC 5545, 3.3.11
