"""The sample company's directory, rooms, inboxes and calendars, dated relative to today."""

import random
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from app.local.sample.staff import DEFAULT_USER, ZONES, Employee, employee, staff
from plugins.language.calendar import DAY, WEEK, monday
from plugins.office.local import Listing, LocalOffice
from plugins.office.records import Event, Folder, Message, Person
from plugins.text.words import fold

WEEKS = 12

_ELENA, _MARTA, _FELIX, _ROSA = DEFAULT_USER, "manager@example.com", "finance@example.com", "hr@example.com"
_ITZEL, _CLIENT = "itzel.montiel@example.com", "compras@olivares.example"
_ROOMS = {"Retiro": "Madrid", "Atocha": "Madrid", "Coyoacán": "Ciudad de México"}

# Minutes ago, sender, reader, subject and text.
_MAIL = (
    (10, _ITZEL, _ELENA, "Propuesta para Grupo Alba", "Hola, Elena: ya dejé la propuesta en la carpeta del equipo. "
     "¿Puedes revisar los descuentos por volumen antes de que se la mande al cliente?"),
    (35, _FELIX, _ELENA, "Justificantes de gastos pendientes", "Elena, faltan los justificantes de dos gastos de tu "
     "último viaje: el taxi y la cena con el cliente. Sin ellos no podemos tramitar el reembolso."),
    (70, _MARTA, _ELENA, "Previsión del trimestre", "Necesito tu previsión de cierre, cuenta por cuenta, para el "
     "comité de la semana que viene. ¿Para cuándo puedes tenerla?"),
    (1500, _ROSA, _ELENA, "Encuesta de clima", "La encuesta de clima ya está abierta. Es anónima y muy breve."),
    (2900, _CLIENT, _ELENA, "Delivery dates", "Dear Elena, could you confirm the delivery dates for our second order? "
     "Our warehouse needs a week's notice. Regards, Purchasing"),
    (45, _FELIX, _MARTA, "Presupuesto de Ventas", "Marta, ¿me confirmas las partidas de viajes y de eventos?"),
    (200, _ROSA, _MARTA, "Evaluaciones del equipo", "Te recuerdo que quedan evaluaciones de tu equipo por cerrar."),
    (90, _MARTA, _FELIX, "Anticipo para la feria", "Félix, ¿podemos adelantar el pago del estand de la feria?"),
    (120, _MARTA, _ROSA, "Nueva vacante", "Rosa, quiero abrir una vacante de comercial en Ciudad de México."),
)  # fmt: skip

# Weekday, start, minutes, subject, organiser and attendees.
_WEEKLY = (
    (0, time(9, 30), 30, "Reunión semanal de Ventas", _MARTA, (_ELENA,)),
    (1, time(9), 30, "Arranque del día", _ITZEL, ()),
    (2, time(11), 30, "Seguimiento con Marta", _ELENA, (_MARTA,)),
    (3, time(16), 60, "Cuentas de México", _ELENA, (_ITZEL,)),
)
_NEXT_WEEK = (
    (1, time(12), 60, "Revisión del presupuesto", _ELENA, (_FELIX,)),
    (4, time(10), 60, "Demo para Olivares", _ELENA, (_MARTA,)),
)


async def seed(office: LocalOffice, now: datetime) -> None:
    await office.enrol(_listings())
    await office.file(_mail(now))
    await office.book(_events(monday(now.astimezone(employee().caller.zone).date())))


def _person(address: str) -> Person:
    return Person(email=address, name="Compras Olivares" if address == _CLIENT else employee(address).name)


def _listings() -> Iterator[Listing]:
    for one in staff():
        person = Person(email=one.email, name=one.name, department=one.department, office=one.office)
        yield Listing(person, ZONES[one.office], one.manager)
    for name, place in _ROOMS.items():
        room = Person(email=f"sala.{fold(name)}@example.com", name=f"Sala {name}", office=place)
        yield Listing(room, ZONES[place], room=True)


def _mail(now: datetime) -> Iterator[tuple[str, Folder, Message]]:
    for number, (minutes, sender, reader, subject, body) in enumerate(_MAIL, 1):
        age = timedelta(minutes=minutes)
        fields = {"to": (reader,), "subject": subject, "body": body, "at": now - age, "unread": age < DAY}
        yield reader, "inbox", Message.model_validate({"id": f"sample-{number}", "sender": _person(sender), **fields})


def _events(first: date) -> Iterator[Event]:
    for week in range(WEEKS):
        for number, entry in enumerate(_WEEKLY, 1):
            series = {"recurring": True, "series": f"sample-series-{number}"}
            yield _event(first + week * WEEK, *entry).model_copy(update=series)
    yield from (_event(first + WEEK, *entry) for entry in _NEXT_WEEK)
    chance = random.Random(2026)
    for one in staff()[6:]:
        yield from _own_work(one, first, chance)


def _own_work(one: Employee, first: date, chance: random.Random) -> Iterator[Event]:
    """So that nobody is free all the time."""
    for week in range(3):
        yield _event(
            first + week * WEEK, chance.randrange(5), time(chance.randrange(9, 17)), 60, "Proyecto", one.email, ()
        )


def _event(
    week: date,
    weekday: int,
    start: time,
    minutes: int,
    subject: str,
    organizer: str,
    attendees: tuple[str, ...],
) -> Event:
    host = employee(organizer)
    begins = datetime.combine(week + weekday * DAY, start, ZoneInfo(ZONES[host.office]))
    return Event(
        id=f"sample-{host.number}-{begins:%Y%m%d%H%M}",
        subject=subject,
        start=begins,
        end=begins + timedelta(minutes=minutes),
        organizer=_person(organizer),
        mine=True,
        attendees=tuple(map(_person, attendees)),
    )
