"""The sample company's database. A day's expenses depend on its date alone, so every installation agrees on them."""

import random
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from app.local.sample.staff import HEADCOUNT, Employee, staff
from plugins.base.postgres import Connection, Pool

CATALOG = Path(__file__).with_name("company.toml")
YEARS = 3
OPEN_DAYS = 120
CLAIMS_PER_PERSON_AND_WORKDAY = 0.07


class Concept(NamedTuple):
    category: str
    name: str
    euros: tuple[int, int]
    weight: float
    suppliers: tuple[str, ...]


_CONCEPTS = (
    Concept("viajes", "vuelo", (90, 620), 11, ("Aerolíneas Albatros", "Vuelasur")),
    Concept("viajes", "hotel", (80, 480), 12, ("Hoteles Mirador", "Posada Real")),
    Concept("viajes", "tren", (25, 160), 8, ("Ferrovía Ibérica",)),
    Concept("viajes", "taxi", (9, 60), 12, ("Radio Cibeles", "Rutamex")),
    Concept("comidas", "restaurante", (14, 140), 22, ("Casa Olmo", "La Milpa", "El Fogón")),
    Concept("comidas", "catering", (90, 450), 3, ("Sabores Norte",)),
    Concept("software", "licencia", (60, 1400), 5, ("Nubelia", "Datalince")),
    Concept("software", "suscripción", (12, 240), 6, ("Nubelia", "Teclia")),
    Concept("formación", "curso", (120, 1200), 3, ("Aula Prisma",)),
    Concept("formación", "congreso", (250, 900), 1, ("Foro Atlántico",)),
    Concept("material", "papelería", (6, 90), 7, ("Papelera Duero",)),
    Concept("material", "hardware", (40, 1500), 3, ("Teclia", "Electro Sierra")),
    Concept("marketing", "anuncio", (200, 2600), 1, ("Medios Faro",)),
    Concept("marketing", "feria", (400, 3800), 0.5, ("Foro Atlántico",)),
    Concept("servicios", "consultoría", (400, 4200), 1.5, ("Bufete Arce", "Grupo Cenit")),
    Concept("servicios", "mensajería", (8, 70), 4, ("Envíos Colibrí",)),
)
# How much more often than others a department buys something.
_HABITS: dict[str, dict[str, float]] = {
    "Ventas": {"viajes": 2.9, "comidas": 5.5},
    "Marketing": {"marketing": 14},
    "Ingeniería": {"software": 2.5, "viajes": 0.5},
    "Dirección": {"viajes": 5, "comidas": 3},
    "Legal": {"servicios": 6},
    "Recursos Humanos": {"formación": 6},
}
_PAY = {"Dirección": 88_000, "Ingeniería": 50_000, "Legal": 52_000, "Soporte": 28_000, "Operaciones": 32_000}
_USUAL_PAY = 39_000
_IDS = {name: number for number, name in enumerate(HEADCOUNT, 1)}
_WORKDAYS_A_MONTH = 21.7


async def seed(pool: Pool, today: date) -> None:
    """Create the company, or bring it up to today."""
    async with pool.acquire() as connection, connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('sample company', 0))")
        if not await connection.fetchval("SELECT to_regclass('company.expenses')::text"):
            await connection.execute(CATALOG.with_suffix(".sql").read_text(encoding="utf-8"))
            await _add_people(connection, today)
        latest = await connection.fetchval("SELECT max(spent_on) FROM company.expenses")
        first = latest + timedelta(1) if latest else date(today.year - YEARS, 1, 1)
        await connection.executemany(
            "INSERT INTO company.budgets VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", _budgets(first.year, today.year)
        )
        await connection.copy_records_to_table(
            "expenses",
            schema_name="company",
            columns="department_id employee_id spent_on category concept supplier amount status".split(),
            records=list(_expenses(first, today)),
        )
        await connection.execute("ANALYZE company.expenses, company.employees, company.departments")


async def _add_people(connection: Connection, today: date) -> None:
    numbers = {person.email: person.number for person in staff()}
    chance = random.Random("people")
    employees, salaries = [], []
    for person in staff():
        hired = today - timedelta(chance.randrange(1500, 4000) if _heads(person) else _tenure(person, chance))
        manager = numbers.get(person.manager or "")
        employees.append(
            (person.number, person.name, person.email, _IDS[person.department], person.office, manager, hired)
        )
        pay = _PAY.get(person.department, _USUAL_PAY) * chance.uniform(0.8, 1.25) * (1.6 if _heads(person) else 1)
        salaries.append((person.number, Decimal(round(pay / 50) * 50)))
    departments = [(number, name) for name, number in _IDS.items()]
    for table, records in (("departments", departments), ("employees", employees), ("salaries", salaries)):
        await connection.copy_records_to_table(table, schema_name="company", records=records)


def _heads(person: Employee) -> bool:
    return person == _members(person.department)[0]


def _members(department: str) -> list[Employee]:
    return [person for person in staff() if person.department == department]


def _newcomer(person: Employee) -> bool:
    """Newcomers have claimed nothing yet, so that no expense predates its employee."""
    return person.number % 5 == 0 and person.number > 10 and not _heads(person)


def _tenure(person: Employee, chance: random.Random) -> int:
    return chance.randrange(10, 1500) if _newcomer(person) else chance.randrange(1500, 3600)


def _weights(department: str) -> list[float]:
    return [concept.weight / 100 * _HABITS.get(department, {}).get(concept.category, 1) for concept in _CONCEPTS]


def _budgets(first_year: int, last_year: int) -> Iterator[tuple[int, date, Decimal]]:
    for department, size in HEADCOUNT.items():
        claim = sum(weight * sum(c.euros) / 2 for weight, c in zip(_weights(department), _CONCEPTS, strict=True))
        usual = claim * size * CLAIMS_PER_PERSON_AND_WORKDAY * _WORKDAYS_A_MONTH
        for year in range(first_year, last_year + 1):
            chance = random.Random(f"budget {department} {year}")
            for month in range(1, 13):
                yield _IDS[department], date(year, month, 1), Decimal(round(usual * chance.uniform(1, 1.2) / 100) * 100)


def _expenses(first: date, today: date) -> Iterator[tuple[object, ...]]:
    teams = [(name, [p for p in _members(name) if not _newcomer(p)], _weights(name)) for name in HEADCOUNT]
    for day in (first + timedelta(offset) for offset in range((today - first).days + 1)):
        chance = random.Random(day.toordinal())
        for name, people, weights in teams if day.weekday() < 5 else ():
            usual = HEADCOUNT[name] * CLAIMS_PER_PERSON_AND_WORKDAY * sum(weights)
            for concept in chance.choices(
                _CONCEPTS, weights, k=int(usual * chance.uniform(0.5, 1.5) + chance.random())
            ):
                amount = Decimal(chance.randrange(concept.euros[0] * 100, concept.euros[1] * 100)).scaleb(-2)
                person, supplier, luck = chance.choice(people), chance.choice(concept.suppliers), chance.random()
                status = "paid" if (today - day).days > OPEN_DAYS else "open" if luck < 0.55 else "approved"
                yield _IDS[name], person.number, day, concept.category, concept.name, supplier, amount, status
