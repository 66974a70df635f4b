// Where a question is typed. While one is being answered, its button stops the run.

import { attempt } from "../controls.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { t } from "../language/words.js";

export const hasKeyboard = () => matchMedia("(pointer: fine)").matches;

export class Composer {
  input = h("textarea", { rows: 1, "aria-label": t("question"), placeholder: t("placeholder"), autocomplete: "off" });
  button = h("button.send", { type: "button", onclick: (event) => this.onClick(event) });
  slot = h("div.slot");
  element = h("div.composer", this.slot, h("div.box", this.input, this.button), h("small", t("promise")));

  /** What is typed stays, under `draft`, until `ask` has succeeded: neither an error nor a reload loses it. */
  constructor(ask, draft) {
    this.ask = ask;
    this.draft = draft;
    this.input.value = draft.read();
    this.input.addEventListener("input", () => this.draft.write(this.input.value));
    this.input.addEventListener("keydown", (event) => this.onKey(event));
    this.working(null);
  }

  /** `stop` ends the run that is under way; null means that there is none. */
  working(stop) {
    this.stop = stop;
    this.slot.querySelector(".hint")?.remove();
    this.button.ariaLabel = this.button.title = stop ? t("stop") : t("send");
    this.button.classList.toggle("stop", Boolean(stop));
    fill(this.button, icon(stop ? "stop" : "send"));
  }

  /** The second half of a double click on Send lands on Stop. */
  onClick({ detail: clicks }) {
    if (clicks > 1) return;
    if (this.stop) this.try(this.stop);
    else this.submit();
  }

  onKey(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || !hasKeyboard()) return;
    event.preventDefault();
    this.submit();
  }

  submit(text = this.input.value) {
    if (!text.trim()) return;
    if (this.stop) fill(this.slot, h("small.hint", { role: "status" }, t("stillAnswering")));
    else this.try(() => this.ask(text, () => this.clear(text)));
  }

  /** Ask a suggested question. What was being typed stays in the box. */
  offer(text) {
    if (!this.input.value.trim()) this.input.value = text;
    this.input.focus();
    this.submit(text);
  }

  clear(sent) {
    if (this.input.value !== sent) return;
    this.input.value = "";
    this.draft.write("");
  }

  /** The draft is kept under its conversation, so it has to follow when that gets its id. */
  carryDraft(rename) {
    this.draft.write("");
    rename();
    this.draft.write(this.input.value);
  }

  try(work) {
    return attempt(this.element, this.slot, work);
  }
}
