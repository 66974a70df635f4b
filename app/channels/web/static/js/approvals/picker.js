// A box for several people, which suggests colleagues for the name being typed.

import * as api from "../api.js";
import { fill, h, uniqueId } from "../dom.js";
import { t } from "../language/words.js";

const TYPING_MS = 150;
const LEAST_LETTERS = 2;

export const entries = (text) => text.split(/[,;\n]/).flatMap((entry) => entry.trim() || []);

/** The control, and the suggestions to put under it. The server looks up whatever is typed and not picked. */
export function peoplePicker(addresses) {
  const control = h("input", {
    type: "text",
    value: addresses.join(", "),
    autocomplete: "off",
    autocapitalize: "off",
    placeholder: t("namesOrAddresses"),
  });
  const suggestions = h("div.slot.people", { role: "group", "aria-label": t("colleagues") });
  const fragment = () => control.value.split(/[,;]/).at(-1).trim();
  let typing;

  function pick(email) {
    control.value = `${[...new Set([...entries(control.value).slice(0, -1), email])].join(", ")}, `;
    fill(suggestions);
    control.focus();
  }

  async function suggest() {
    const typed = fragment();
    const found = typed.length < LEAST_LETTERS ? [] : await api.colleagues(typed).catch(() => []);
    if (typed !== fragment()) return;
    const chip = ({ name, email }) =>
      h("button.chip", { type: "button", onclick: () => pick(email) }, h("span", name), " ", h("small", email));
    fill(suggestions, found.filter(({ email }) => email !== typed.toLowerCase()).map(chip));
  }

  control.addEventListener("input", () => {
    clearTimeout(typing);
    fill(suggestions);
    typing = setTimeout(suggest, TYPING_MS);
  });
  return { control, extra: suggestions, read: entries };
}

export function roomPicker(address) {
  const list = h("datalist", { id: uniqueId() });
  const option = ({ name, email }) => h("option", { value: email }, name);
  api.rooms().then(
    (rooms) => fill(list, rooms.map(option)),
    () => {},
  ); // A name or an address can still be typed.
  const control = h("input", { type: "text", value: address, list: list.id, autocomplete: "off" });
  return { control, extra: list, read: (text) => text.trim() || null };
}
