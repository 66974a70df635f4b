"""The sample company's people. Every other part of the sample is built from this list."""

import random
from dataclasses import dataclass
from functools import cache
from itertools import product

from plugins.base import Caller
from plugins.text.words import words

COMPANY = "Almendra"
DEFAULT_USER = "employee@example.com"
IT_USER = "it@example.com"
ZONES = {"Madrid": "Europe/Madrid", "Ciudad de México": "America/Mexico_City"}
HEADCOUNT = {
    "Dirección": 4,
    "Ventas": 32,
    "Marketing": 18,
    "Ingeniería": 58,
    "Operaciones": 30,
    "Soporte": 30,
    "Finanzas": 14,
    "Recursos Humanos": 8,
    "Legal": 6,
}
_GROUPS = {"Finanzas": ("finance",), "Recursos Humanos": ("hr",)}
_FIRST = """Ana Carlos Lucía Javier María Diego Sofía Pablo Valentina Miguel Camila Andrés Laura Jorge Paula Luis Irene
Raúl Ximena Sergio Nuria Emilio Daniela Hugo Beatriz Óscar Fernanda Iván Rocío Mateo"""
_LAST = """García López Hernández Martínez Sánchez Pérez Gómez Díaz Torres Ramírez Flores Morales Ortega Castillo
Jiménez Vargas Romero Mendoza Aguilar Serrano Molina Reyes Cabrera Fuentes"""


@dataclass(frozen=True)
class Employee:
    number: int
    name: str
    email: str
    department: str
    office: str
    manager: str | None
    """The manager's address."""
    groups: tuple[str, ...] = ()

    @property
    def caller(self) -> Caller:
        return Caller(
            id=f"sample-{self.number}",
            email=self.email,
            name=self.name,
            groups=frozenset(self.groups),
            timezone=ZONES[self.office],
            office=self.office,
            language="es",
        )


_CHIEF = "teresa.alarcon@example.com"
_KNOWN = (
    Employee(1, "Teresa Alarcón", _CHIEF, "Dirección", "Madrid", None),
    Employee(2, "Marta Ibáñez", "manager@example.com", "Ventas", "Madrid", _CHIEF),
    Employee(3, "Elena Navarro", DEFAULT_USER, "Ventas", "Madrid", "manager@example.com"),
    Employee(4, "Félix Aranda", "finance@example.com", "Finanzas", "Madrid", _CHIEF, ("finance",)),
    Employee(5, "Rosa Quintana", "hr@example.com", "Recursos Humanos", "Madrid", _CHIEF, ("hr",)),
    Employee(6, "Itzel Montiel", "itzel.montiel@example.com", "Ventas", "Ciudad de México", "manager@example.com"),
)


@cache
def staff() -> tuple[Employee, ...]:
    """The same 200 people every time. The first of each department heads it."""
    chance = random.Random(2026)
    names = list(product(_FIRST.split(), _LAST.split()))
    chance.shuffle(names)
    people = list(_KNOWN)
    for department, size in HEADCOUNT.items():
        while len(members := [person for person in people if person.department == department]) < size:
            name = " ".join(names.pop())
            office = "Madrid" if chance.random() < 0.65 else "Ciudad de México"
            manager = members[0].email if members else _CHIEF
            email = ".".join(words(name)) + "@example.com"
            groups = _GROUPS.get(department, ())
            if department == "Ingeniería" and len(members) == size - 1:
                email, groups = IT_USER, ("it",)
            people.append(Employee(len(people) + 1, name, email, department, office, manager, groups))
    return tuple(people)


def employee(email: str = DEFAULT_USER) -> Employee:
    return next(person for person in staff() if person.email == email)
