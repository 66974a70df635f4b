// Where a question is typed. While one is being answered, its button stops the run.

import { attempt } from "../controls.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { t } from "../language/words.js";

export const hasKeyboard = () => matchMedia("(pointer: fine)").matches;

export class Composer {
  input = h("textarea", { rows: 1, "aria-label": t("question"), placeholder: t("placeholder"), autocomplete: "off" });
  button = h("button.send", { type: "button", onclick: () => (this.stop ? this.try(this.stop) : this.submit()) });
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
    this.button.ariaLabel = this.button.title = stop ? t("stop") : t("send");
    this.button.classList.toggle("stop", Boolean(stop));
    fill(this.button, icon(stop ? "stop" : "send"));
  }

  onKey(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || !hasKeyboard()) return;
    event.preventDefault();
    this.submit();
  }

  submit(text = this.input.value) {
    if (this.stop || !text.trim()) return;
    this.try(() => this.ask(text, () => this.clear(text)));
  }

  offer(text) {
    this.input.value = text;
    this.input.focus();
    this.submit();
  }

  clear(sent) {
    if (this.input.value !== sent) return;
    this.input.value = "";
    this.draft.write("");
  }

  try(work) {
    return attempt(this.element, this.slot, work);
  }
}
