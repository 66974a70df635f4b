// The Markdown that app/team/markdown.py writes, and no more. There, every special character in a source's or a
// model's text is escaped, so an unescaped `[1]` or `**` is always Conserje's own.

const INLINE = /\\([!-/:-@[-`{-~])|\[(\d+)\]|\*\*((?:\\.|[^\\*])+)\*\*|\*((?:\\.|[^\\*])+)\*|`([^`]+)`/g;
const CELL = /(?:\\.|[^\\|])+/g;

/** Blocks: `{ kind: "paragraph" | "heading" | "quote", spans }`, `{ kind: "list", items }` or a table of strings. */
export function parse(markdown) {
  return markdown
    .split("\n\n")
    .map((text) => text.trim())
    .filter(Boolean)
    .map(block);
}

function block(text) {
  const lines = text.split("\n").map((line) => line.trimEnd());
  if (lines.every((line) => line.startsWith(">"))) {
    return { kind: "quote", spans: spans(lines.map((line) => line.slice(2)).join("\n")) };
  }
  if (lines.length > 1 && lines.every((line) => line.startsWith("|"))) {
    const [columns, , ...rows] = lines.map(cells);
    return { kind: "table", columns, rows };
  }
  if (text.startsWith("- ") && lines.every((line) => /^(- | {2}|$)/.test(line))) {
    const items = lines.join("\n").slice(2).split("\n- ");
    return { kind: "list", items: items.map((item) => spans(item.replaceAll("\n  ", "\n"))) };
  }
  const content = spans(lines.join("\n"));
  return { kind: content.length === 1 && content[0].kind === "strong" ? "heading" : "paragraph", spans: content };
}

const cells = (line) => (line.match(CELL) ?? []).map((cell) => unescaped(cell.trim()));
export const unescaped = (text) => text.replace(/\\([!-/:-@[-`{-~])/g, "$1");

/** Spans: `{ kind: "text" | "mark" | "strong" | "em" | "code", text }`. */
function spans(text) {
  const found = [];
  const add = (kind, content) => {
    if (kind === "text" && found.at(-1)?.kind === "text") found.at(-1).text += content;
    else if (content) found.push({ kind, text: content });
  };
  let position = 0;
  for (const match of text.matchAll(INLINE)) {
    const [whole, escaped, mark, strong, em, code] = match;
    add("text", text.slice(position, match.index) + (escaped ?? ""));
    add("mark", mark);
    add("strong", strong && unescaped(strong));
    add("em", em && unescaped(em));
    add("code", code);
    position = match.index + whole.length;
  }
  add("text", text.slice(position));
  return found;
}

export const squeezed = (text) => text.replace(/\s+/g, " ").trim();
export const marksOf = (block) => spansOf(block).flatMap(({ kind, text }) => (kind === "mark" ? Number(text) : []));

/** A block's text on one line, without its marks and asides. */
export function wordsOf(block) {
  const words = spansOf(block).filter(({ kind }) => kind !== "mark" && kind !== "em");
  return squeezed(words.map(({ text }) => text).join(""));
}

function spansOf(block) {
  return block.spans ?? block.items?.flatMap((item) => [{ kind: "text", text: " - " }, ...item]) ?? [];
}
