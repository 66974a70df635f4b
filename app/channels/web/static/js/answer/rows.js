// A document's table is stored a row to a line, as "City: London | Limit: 220 €". This makes it a table again.

const CELL = /^(.{1,80}?): (.*)$/;

/** Each part is `{ line, index }`, or `{ columns, rows, indexes }` for a run of lines that are rows of one table. */
export function tabulated(lines) {
  const parts = [];
  for (const [index, line] of lines.entries()) {
    const [row, last] = [cellsOf(line), parts.at(-1)];
    if (!row) parts.push({ line, index });
    else if (last?.cells && sameTable(last.cells.at(-1), row)) last.cells.push(row);
    else parts.push({ cells: [row], index });
  }
  return parts.map((part) => (part.cells ? table(part) : part));
}

/** Only the first cell may have no name, as under an empty corner. */
function cellsOf(line) {
  const cells = line.split(" | ").map((cell, place) => CELL.exec(cell)?.slice(1) ?? (place ? null : ["", cell]));
  const row = cells.every(Boolean) && new Map(cells);
  return cells.length > 1 && row.size === cells.length ? row : null;
}

/** An empty cell is left out of its row, so the names of one row need only be among those of the other. */
function sameTable(one, other) {
  const [fewer, more] = [one, other].sort((a, b) => a.size - b.size);
  return [...fewer.keys()].every((name) => more.has(name));
}

function table({ cells, index }) {
  const fullestFirst = cells.toSorted((a, b) => b.size - a.size);
  const columns = [...new Set(fullestFirst.flatMap((row) => [...row.keys()]))];
  const rows = cells.map((row) => columns.map((name) => row.get(name) ?? ""));
  return { columns, rows, indexes: rows.map((_, place) => index + place) };
}
