"""Staff, managers and balances from CSV or XLSX files: all of them, or on any mistake none."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from plugins.base import Record
from plugins.base.errors import InvalidInput, TooLarge
from plugins.base.postgres import Pool
from plugins.files.sheets import Sheet, read_sheets
from plugins.leave.hr import columns
from plugins.leave.hr.columns import AMOUNTS, Column, Field
from plugins.leave.hr.rules import Rules, is_region
from plugins.leave.hr.store import Allowance, Member, Store
from plugins.text.words import words

MAX_BYTES = 20 * 2**20
SHOWN_MISTAKES = 5
_BLANK = ("", "-", "–", "—", "n/a")
_ALLOWANCE: tuple[Field, ...] = ("entitled", "remaining")


class Imported(Record):
    added: int
    updated: int
    unchanged: int
    balances: int
    ignored: tuple[str, ...]
    """Columns and tabs that were not understood."""


@dataclass(frozen=True)
class Row:
    place: str
    cells: Mapping[Column, str]
    year: int
    has_allowance_column: bool

    def __getitem__(self, name: Field) -> str:
        return self.cells.get(Column(name), "")

    @property
    def name(self) -> str:
        return f"{self['name']} {self['surname']}".strip() if self["surname"] else columns.full_name(self["name"])


@dataclass
class Import:
    rules: Rules
    region: str | None
    members: dict[str, Member]
    allowances: dict[tuple[str, int], Allowance]
    touched: set[str] = field(default_factory=set)
    said: dict[tuple[object, ...], tuple[object, str]] = field(default_factory=dict)
    changed: set[tuple[str, int]] = field(default_factory=set)
    by_name: dict[frozenset[str], list[str]] = field(default_factory=lambda: defaultdict(list))
    unfunded: dict[tuple[str, int | None], str] = field(default_factory=dict)
    """The row that left a new balance without its allowance, until another row gives it. None is any year."""
    mistakes: list[str] = field(default_factory=list)

    def read(self, rows: Sequence[Row]) -> None:
        for row in (row for row in rows if row["email"]):
            with self._noting(row):
                self._person(row)
        # Managers and balances may name people further down, so they wait until everybody is known.
        for member in self.members.values():
            self.by_name[frozenset(words(member.name))].append(member.email)
        for row in rows if not self.mistakes else ():
            with self._noting(row):
                email = self._find(row["email"] or row.name)
                self._manager(email, row)
                self._balances(email, row)
        self._no_missing_allowances()
        self._no_cycles()

    @contextmanager
    def _noting(self, row: Row) -> Iterator[None]:
        try:
            yield
        except InvalidInput as error:
            self.mistakes.append(f"{row.place}: {error}")

    def _once(self, key: tuple[object, ...], value: object, row: Row) -> None:
        earlier, place = self.said.setdefault(key, (value, row.place))
        if earlier != value:
            raise InvalidInput(f"it contradicts {place} about {key[0]}")

    def _person(self, row: Row) -> None:
        if (email := columns.address(row["email"])) is None:
            raise InvalidInput(f"{row['email']!r} is not an email address")
        known = self.members.get(email) or Member(email, "", None, self.region or "")
        if row.name:
            self._once((email, "name"), frozenset(words(row.name)), row)
        member = replace(
            known,
            name=row.name or known.name,
            region=self._region(row["office"]) if row["office"] else known.region,
            active=columns.flag(row["active"]) if row["active"] else known.active,
        )
        if row["office"]:
            self._once((email, "office"), member.region, row)
        if row["active"]:
            self._once((email, "active"), member.active, row)
        if not member.name:
            raise InvalidInput(f"{email} is new and has no name")
        if not member.region:
            raise InvalidInput(f"{email} has no office; add that column, or pass --region")
        self.members[email] = member
        self.touched.add(email)

    def _region(self, office: str) -> str:
        named = (region for name, region in self.rules.offices.items() if words(name) == words(office))
        if region := next(named, office.upper() if is_region(office.upper()) else self.region):
            return region
        raise InvalidInput(
            f"the office {office!r} has no holiday region; list it in CONSERJE_HR_RULES, or pass --region"
        )

    def _find(self, who: str) -> str:
        address = columns.address(who)
        found = [address] if address in self.members else [] if address else self.by_name[frozenset(words(who))]
        if len(found) != 1:
            raise InvalidInput(f"{who!r} matches {len(found) or 'no'} employees; give the address of one who is listed")
        return str(found[0])

    def _manager(self, email: str, row: Row) -> None:
        if row["manager"]:
            manager = self._find(row["manager"])
            self._once((email, "manager"), manager, row)
            # Exports often list the chief as their own manager.
            self.members[email] = replace(self.members[email], manager=None if manager == email else manager)
        self.touched.add(email)

    def _balances(self, email: str, row: Row) -> None:
        usual = columns.year_in(row["year"]) if row["year"] else row.year
        if usual is None:
            raise InvalidInput(f"{row['year']!r} is not a year")
        years: dict[int, dict[Field, Decimal]] = defaultdict(dict)
        for column, cell in row.cells.items():
            if column.field in AMOUNTS:
                years[column.year or usual][column.field] = columns.days(cell)
        for year, amounts in years.items():
            for name, amount in amounts.items():
                self._once((email, year, name), amount, row)
            if amounts.keys() & set(_ALLOWANCE):
                self.unfunded.pop((email, year), None)
            elif (email, year) not in self.allowances:
                self.unfunded[email, year] = row.place
            known = self.allowances.get((email, year)) or Allowance(email, year, Decimal(0))
            self.allowances[email, year] = _allowance(known, amounts)
            self.changed.add((email, year))
        if row.has_allowance_column and not years and self.members[email].active:
            self.unfunded[email, None] = row.place

    def _no_missing_allowances(self) -> None:
        """An empty cell changes nothing, but for someone new that would mean no days at all."""
        funded = {email for email, _ in self.allowances}
        self.mistakes += [
            f"{place}: {email} has no allowance{f' for {year}' if year else ''}; give their days, or 0"
            for (email, year), place in self.unfunded.items()
            if year or email not in funded
        ]

    def _no_cycles(self) -> None:
        try:
            TopologicalSorter({m.email: [m.manager] for m in self.members.values() if m.manager}).prepare()
        except CycleError as error:
            self.mistakes.append("managers form a circle: " + " -> ".join(error.args[1]))


async def import_files(pool: Pool, paths: Sequence[Path], rules: Rules, *, year: int, region: str | None) -> Imported:
    """`year` and `region` apply where a file does not say. An empty cell changes nothing."""
    if region and not is_region(region := region.upper()):
        raise InvalidInput(f"{region!r} is not a holiday region. Use a code such as ES, ES-MD or US-CA.")
    ignored: list[str] = []
    rows = [row for path in paths for row in _rows(path, year, ignored)]
    async with pool.acquire() as connection, connection.transaction():
        store = Store(connection)
        await store.lock("import")
        before = {member.email: member for member in await store.members()}
        work = Import(rules, region, dict(before), {(a.email, a.year): a for a in await store.allowances()})
        work.read(rows)
        if mistakes := work.mistakes:
            more = f"; and {len(mistakes) - SHOWN_MISTAKES} more" if len(mistakes) > SHOWN_MISTAKES else ""
            raise InvalidInput(f"Nothing was imported. {'; '.join(mistakes[:SHOWN_MISTAKES])}{more}.")
        changed = [work.members[email] for email in sorted(work.touched) if work.members[email] != before.get(email)]
        await store.save_members(changed)
        await store.save_allowances([work.allowances[key] for key in sorted(work.changed)])
    added = len(work.touched - before.keys())
    return Imported(
        added=added,
        updated=len(changed) - added,
        unchanged=len(work.touched) - len(changed),
        balances=len(work.changed),
        ignored=tuple(dict.fromkeys(ignored)),
    )


def _allowance(known: Allowance, amounts: Mapping[Field, Decimal]) -> Allowance:
    entitled, carried = amounts.get("entitled", known.entitled), amounts.get("carried_over", known.carried_over)
    taken = amounts.get("taken", known.taken_elsewhere)
    if (left := amounts.get("remaining")) is not None and not {"entitled", "taken"} <= amounts.keys():
        if "taken" not in amounts:
            taken = max(Decimal(0), entitled + carried - left)
        if "entitled" in amounts and left > entitled + carried:
            carried = left - entitled
        entitled = max(Decimal(0), left + taken - carried)
    return replace(known, entitled=entitled, carried_over=carried, taken_elsewhere=taken)


def _rows(path: Path, year: int, ignored: list[str]) -> list[Row]:
    if path.stat().st_size > MAX_BYTES:
        raise TooLarge(f"{path.name} is over {MAX_BYTES // 2**20} MB. Split it, or save only the staff list.")
    try:
        sheets = read_sheets(path.name, path.read_bytes())
        rows = [row for sheet in sheets for row in _sheet_rows(sheet, path.name, year, ignored)]
    except InvalidInput as error:
        raise InvalidInput(f"Nothing was imported. {path.name}: {str(error).rstrip('.')}.") from error
    if not rows:
        raise InvalidInput(f"{path.name} lists nobody. It needs a header with an email or a name column, then rows.")
    return rows


def _sheet_rows(sheet: Sheet, file: str, year: int, ignored: list[str]) -> Iterator[Row]:
    found, place = columns.columns(sheet), f"{file}, {sheet.name}" if sheet.name else file
    if not {Column("email"), Column("name")} & set(found):
        ignored.append(place)
        return
    ignored += [title for title, column in zip(sheet.header, found, strict=True) if title and column is None]
    named = (column.year for column in found if column and column.year)
    year = columns.year_in(sheet.name, *sheet.titles) or min(named, default=year)
    allowances = any(column and column.field in _ALLOWANCE for column in found)
    for line, cells in zip(sheet.lines, sheet.rows, strict=True):
        row = Row(f"{place}, line {line}", _cells(found, cells), year, allowances)
        footer = words(next(filter(None, cells)))[:1] in (["total"], ["totales"], ["totals"], ["subtotal"])
        if row.cells and not (footer and not columns.address(row["email"])):
            yield row


def _cells(found: Sequence[Column | None], cells: Sequence[str]) -> dict[Column, str]:
    kept: dict[Column, str] = {}
    for column, cell in zip(found, cells, strict=True):
        if column is None or cell.lower() in _BLANK:
            continue
        if column.field == "surname" and column in kept:
            kept[column] += f" {cell}"
        elif column not in kept or (column.field == "manager" and columns.address(cell)):
            kept[column] = cell
    return kept
