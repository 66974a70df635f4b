"""Tables whose format does not say which row is the header.

A row that is wrongly taken for one labels every value falsely, while a header that is missed is only stored as a row.
So two columns, which are as often labels and their values, need evidence.
"""

import re
from collections.abc import Iterator, Sequence

from plugins.documents.content import Block, table, tidy
from plugins.documents.footnotes import without_notes
from plugins.files.sheets import is_header
from plugins.files.symbols import is_mark
from plugins.text.words import words

SAMPLE_ROWS = 20

Rows = Sequence[Sequence[str]]

_AMOUNT = re.compile(r"(?!(?:19|20)\d\d\b)\d")
_COLUMN_NAMES = frozenset(
    """accion action amount answer aprobador approver area cantidad cap cargo categoria category ciudad city cobertura
    comentario comment como condicion condiciones condition contact contacto correo cost coste country coverage cuando
    cuantia date day days deadline definicion definition departamento department descripcion description detail detalle
    dia dias dieta direccion document documento donde duracion duration ejemplo email estado example fecha frecuencia
    frequency funcion horario hours how importe justificante limit limite link location lugar maximo maximum meaning
    name nombre nota note observacion observaciones office oficina owner pais phone plazo precio price puesto purpose
    que quien rate requirement requisito responsable responsible respuesta rol role significado status tarifa telefono
    tipo tope total type uso valor value what when where who why""".split()
)


def grid(
    rows: Rows, page: int | None = None, header_rows: int | None = None, looks: Rows = (), styled: bool = False
) -> Iterator[Block]:
    """A merged cell is expected in every position that it covers."""
    places = [at for at, row in enumerate(rows) if any(map(tidy, row))]
    while places and len(set(rows[places[0]])) == 1:
        yield Block(tidy(rows[places.pop(0)][0]), page=page)  # a title across the table, or a box around a paragraph
        header_rows = (header_rows and header_rows - 1) or None
    if not places:
        return
    sample = [tuple(map(tidy, rows[at])) for at in places[:SAMPLE_ROWS]]
    if header_rows is None:
        header_rows = count_header_rows(sample, [looks[at] for at in places[:3] if at < len(looks)], styled)
    yield from table(column_names(sample[:header_rows]), (rows[at] for at in places[header_rows:]), page)


def column_names(header: Rows) -> list[str]:
    return [" ".join(dict.fromkeys(column)) for column in zip(*header, strict=False)]


def count_header_rows(rows: Rows, looks: Rows = (), styled: bool = False) -> int:
    if not has_header(rows, looks, styled):
        return 0
    named = [cell for cell in rows[0] if cell]
    grouped = len(set(named)) < len(named) and rows[1][0] in ("", rows[0][0])
    return 2 if grouped and len(rows) > 2 else 1


def has_header(rows: Rows, looks: Rows = (), styled: bool = False) -> bool:
    """A look is what sets a cell off, or empty. `styled` says that the table's style marks its first row."""
    if len(rows) < 2:
        return False
    first, *body = [tuple(without_notes(cell)[0] for cell in row) for row in rows[:SAMPLE_ROWS]]
    if (first[0].endswith(":") and body[-1][0].endswith(":")) or any(is_mark(cell[:1]) for cell in first):
        return False
    if (marked := _set_off(looks)) is not None:
        return marked
    if not is_header(first) or _continues(first, body[0]):
        return False
    if len(first) != 2 or not all(first):
        return styled or not _holds_values(first, body)
    return _names_column(first, [row[1] for row in body if row[1:] and row[1]], styled)


def _set_off(looks: Rows) -> bool | None:
    """True if the first row stands out, and False if the first column does."""
    if len(looks) < 2 or min(map(len, looks)) < 2:
        return None
    first, *others = looks
    if all(first[1:]) and all(row[-1] != first[-1] for row in others):
        return True
    return False if first[0] and first[0] != first[1] and tuple(first[:2]) == tuple(others[0][:2]) else None


def _shape(cell: str) -> str:
    """What the values of one column have in common: `9 dia` for `15 días`. Empty for plain words."""
    if "@" in cell:
        return "@"
    shape = re.sub(r"\d[\d.,]*", "9", cell.lower()).rstrip("s")
    return "☐" if is_mark(cell) else shape if "9" in shape else ""


def _continues(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether the first row holds the same kind of amounts as the second. Bare numbers may count columns."""
    return any(_shape(one) == _shape(other) not in ("", "9") for one, other in zip(first, second, strict=False))


def _is_column_name(cell: str) -> bool:
    opening = "".join(words(cell)[:1])
    return bool({opening, opening.removesuffix("s")} & _COLUMN_NAMES) and not _shape(cell)


def _is_value(cell: str, label: str) -> bool:
    """An amount, an address, or a name whose capitals the label does not share."""
    is_proper = len(cell.split()) > 1 and cell.istitle() and not (" " in label and label.istitle())
    return is_proper or "@" in cell or not is_header(("", cell)) or bool(_AMOUNT.match(cell))


def _holds_values(first: Sequence[str], body: Rows) -> bool:
    """It has one figure over a column of words, or is a form with two pairs of label and value to a row."""
    if not all(first) or _is_column_name(first[-1]):
        return False
    if len(first) == 4 and not any(_shape(label) or not label for row in (first, *body) for label in row[::2]):
        return not _is_column_name(first[1]) and (_is_value(first[1], first[0]) or _is_value(first[3], first[2]))
    figures = [at for at, cell in enumerate(first) if _shape(cell) and not re.search(r"\b(?:19|20)\d\d\b", cell)]
    over_words = len(figures) == 1 and not any(_shape(cell) for row in body for cell in row[figures[0] :][:1])
    return over_words and not any(map(_is_column_name, first[1:]))


def _names_column(first: Sequence[str], values: Sequence[str], styled: bool) -> bool:
    label, name = first
    if _is_column_name(name):
        return True
    shapes = {_shape(value) for value in values}
    if len(values) > 3 and len(shapes) == 1 and all(shapes) and _shape(name) not in shapes:
        return True
    if _is_value(name, label):
        return False
    figures = bool(values) and all(shapes) and (len(shapes) == 1 or len(values) > 3)
    return styled or figures or len(set(values)) <= len(values) / 2
