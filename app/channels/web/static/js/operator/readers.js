// Who may read a document or an approved answer.

import { entries } from "../approvals/picker.js";
import { field } from "../controls.js";
import { h } from "../dom.js";
import { named, t } from "../language/words.js";

const EVERYONE = "everyone";
const OFFERED_GROUPS = 12;

const readerName = (reader) => (reader.includes("@") ? reader : named("group", reader));

export const readerPills = (readers) =>
  readers.map((reader) => h(`span.pill.${reader === EVERYONE ? "neutral" : "warn"}`, readerName(reader)));

/** Naming anyone turns "Everyone" off, which would otherwise undo the restriction unseen. */
export function readersPicker(groups, current = []) {
  const names = [...new Set([EVERYONE, ...groups.slice(0, OFFERED_GROUPS), ...current])];
  const boxes = names.map((name) => h("input", { type: "checkbox", value: name, checked: current.includes(name) }));
  const [everyone, ...some] = boxes;
  const others = h("input", { type: "text", autocomplete: "off", autocapitalize: "off", placeholder: t("commas") });
  const more = h("details", h("summary", t("otherReaders")), field(t("groupsOrAddresses"), others));
  const choices = boxes.map((box) => h("label.choice", box, readerName(box.value)));
  const element = h("fieldset.choices", h("legend", t("readers")), choices, more);
  element.addEventListener("input", ({ target }) => {
    if (target !== everyone) return (everyone.checked = false);
    for (const box of some) box.checked = false;
    others.value = "";
  });
  const chosen = () => [...boxes.filter(({ checked }) => checked).map(({ value }) => value), ...entries(others.value)];
  function read() {
    if (!chosen().length) throw new Error(t("chooseReaders"));
    return chosen();
  }
  return { element, chosen, read };
}
