// Buttons, forms and notices that every part of the page shares.

import { fill, h, uniqueId } from "./dom.js";
import { icon } from "./icons.js";
import { t } from "./language/words.js";

export function button(label, onclick, { look = "plain", symbol, ...attributes } = {}) {
  return h(`button.button.${look}`, { type: "button", onclick, ...attributes }, symbol && icon(symbol), label);
}

export function iconButton(symbol, label, onclick, attributes = {}) {
  return h(
    "button.icon-button",
    { type: "button", "aria-label": label, title: label, onclick, ...attributes },
    icon(symbol),
  );
}

export function field(label, control, hint) {
  control.id = uniqueId();
  const note = hint && h("small", { id: uniqueId() }, hint);
  if (note) control.setAttribute("aria-describedby", note.id);
  return h("div.field", h("label", { for: control.id }, label), control, note);
}

export function notice(tone, symbol, ...content) {
  return h(`div.notice.${tone}`, icon(symbol), h("div", content));
}

let isOperator = false;

/** An operator can open the remedy under an error. It would only puzzle anyone else. */
export function showRemedies(roles) {
  isOperator = roles.includes("operator");
}

export function problem(error, retry) {
  const signIn = error.signIn && h("a.button.plain", { href: error.signIn }, t("signIn"));
  const remedy = isOperator && (error.status === 0 || error.status >= 500) && error.remedy;
  const element = notice(
    "bad",
    "warning",
    h("p", error.message),
    remedy && h("details", h("summary", t("forOperator")), h("p", { lang: "en" }, remedy)),
    signIn || (retry && button(t("retry"), retry)),
  );
  element.setAttribute("role", "alert");
  return element;
}

export const tabs = (label, ...links) =>
  h(
    "nav.tabs",
    { "aria-label": label },
    links.map(([href, text, current]) => h("a", { href, "aria-current": current ? "page" : null }, text)),
  );

export const spinner = () => h("span.spinner", { "aria-hidden": true });
export const loading = () => h("p.loading", { role: "status" }, spinner(), t("loading"));
export const nothing = (symbol, text) => h("div.nothing", icon(symbol), h("p", text));

/** Do one thing at a time in `area`, and show a failure in `slot`. Buttons stay focusable, unlike disabled ones. */
export async function attempt(area, slot, work) {
  if (area.ariaBusy === "true") return;
  area.ariaBusy = "true";
  fill(slot);
  try {
    await work();
  } catch (error) {
    fill(slot, problem(error));
  } finally {
    area.ariaBusy = null;
  }
}

/** A form that keeps what was typed when `submit` fails. With `cancel`, Escape leaves it. */
export function form({ label, submit, cancel, more }, ...fields) {
  const slot = h("div.slot");
  const buttons = [h("button.button.primary", label), more, cancel && button(t("cancel"), cancel, { look: "quiet" })];
  const element = h("form.form", fields, slot, h("div.buttons", buttons));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(element, slot, submit);
  });
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !cancel) return;
    event.stopPropagation();
    cancel();
  });
  return element;
}

/** A button for something that cannot be undone. It asks once more, with the focus on Cancel. */
export function confirming(label, confirmation, work) {
  const [element, slot] = [h("div.buttons"), h("div.slot")];
  const first = button(label, () => fill(element, slot, sure, cancel).lastChild.focus(), {
    look: "quiet",
    symbol: "trash",
  });
  const sure = button(confirmation, () => attempt(element, slot, work), { look: "bad" });
  const cancel = button(t("cancel"), () => fill(element, first).lastChild.focus());
  return fill(element, first);
}

/** Fill `element` with what `load` returns, or with why it failed and a way to try again. */
export async function load(element, build) {
  fill(element, loading());
  try {
    fill(element, await build());
  } catch (error) {
    fill(
      element,
      problem(error, () => load(element, build)),
    );
  }
}
