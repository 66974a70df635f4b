// The side panel. It sits beside the conversation where there is room, and covers it where there is not.

import { iconButton, load } from "../controls.js";
import { fill, h } from "../dom.js";
import { t } from "../language/words.js";

const dialog = document.getElementById("panel");
const roomy = matchMedia("(min-width: 75rem)");
let opener;

/** Resolves to the panel's body, once `build` has filled it. */
export async function openPanel(title, subtitle, build) {
  if (!dialog.contains(document.activeElement)) opener = document.activeElement;
  const body = h("div.panel-body", { tabindex: 0, role: "group", "aria-labelledby": "panel-title" });
  const close = iconButton("close", t("close"), dismiss);
  const heading = h("div", h("h2", { id: "panel-title" }, title), subtitle && h("small", subtitle));
  fill(dialog, h("header", heading, close), body);
  if (!dialog.open) show();
  close.focus();
  await load(body, build);
  return body;
}

/** A panel that covers the page is a step in the history, so that Back closes it. */
function show() {
  if (roomy.matches) return dialog.show();
  if (!history.state?.panel) history.pushState({ panel: true }, "");
  dialog.showModal();
}

export const closePanel = () => dialog.close();

function dismiss() {
  closePanel();
  opener?.focus();
  if (history.state?.panel) history.back();
}

addEventListener("popstate", () => {
  if (dialog.matches(":modal") && !history.state?.panel) dismiss();
});
// Android's Back button cancels a modal dialog without touching the history.
dialog.addEventListener("cancel", dismiss);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && dialog.open && !dialog.matches(":modal")) dismiss();
});
dialog.addEventListener("click", (event) => {
  if (event.target === dialog) dismiss(); // Only its backdrop is the dialog itself.
});
roomy.addEventListener("change", () => {
  if (!dialog.open) return;
  dialog.close();
  show();
});
