import re

from app.core.failures import explain, for_employee
from app.jobs import Failure
from plugins.base.errors import ConserjeError, Misconfigured

JARGON = re.compile(r"CONSERJE_|`|/api|_id\b|PostgreSQL|Traceback|Error\b")


def kinds(base=ConserjeError):
    return [base, *(kind for child in base.__subclasses__() for kind in kinds(child))]


def test_every_error_has_a_plain_sentence_in_both_languages():
    for error in (OSError(), KeyError("secret"), *(kind.__new__(kind) for kind in kinds())):
        plain = for_employee(explain(error))
        assert plain["en"] != plain["es"] and not JARGON.search(" ".join(plain.values()))


def test_the_remedy_goes_to_the_log(caplog):
    assert "IT team" in for_employee(Misconfigured("Check CONSERJE_MODEL_KEY."))["en"]
    assert "Check CONSERJE_MODEL_KEY." in caplog.text


def test_a_failure_that_an_earlier_release_stored_has_one_too():
    stored = {"code": "disk_full", "message": "Free some space.", "kinds": ["disk_full", "unavailable", "failed"]}
    assert Failure.model_validate(stored).plain["es"].startswith("Un servicio")
