// All that Conserje keeps about the employee between conversations, and the means to erase it.

import * as api from "../api.js";
import { attempt, confirming, field, form, iconButton, nothing, notice } from "../controls.js";
import { announce, fill, h } from "../dom.js";
import { moment } from "../language/formats.js";
import { named, t } from "../language/words.js";
import { listing } from "./listing.js";

export const memoryPage = () =>
  listing(t("memory"), t("aboutMemory"), async () => {
    const [kept, slot] = [h("div.stack"), h("div.slot")];
    const words = h("input", {
      type: "text",
      required: true,
      autocomplete: "off",
      placeholder: t("preferenceExample"),
    });
    const show = (memories) =>
      fill(kept, memories.length ? lists(memories, erase, eraseAll) : nothing("memory", t("noMemories")));
    async function change(request, said) {
      await request;
      show(await api.memories());
      announce(said);
      words.focus();
    }
    const erase = (id) => attempt(kept, slot, () => change(api.forget(id), t("erased")));
    const eraseAll = () => change(api.forgetAll(), t("erased"));
    async function submit() {
      await change(api.remember(words.value), t("remembered"));
      words.value = "";
    }
    show(await api.memories());
    return [h("div.card", form({ label: t("remember"), submit }, field(t("newPreference"), words))), slot, kept];
  });

function lists(memories, erase, eraseAll) {
  const kinds = [...Map.groupBy(memories.toReversed(), ({ kind }) => kind)].map(([kind, items]) => [
    h("h2.group", kind === "preference" ? t("preferences") : t("episodes")),
    h(
      "ul.card.rows",
      items.map((memory) => row(memory, erase)),
    ),
  ]);
  return [kinds, confirming(t("eraseAll"), t("eraseForGood"), eraseAll)];
}

function row({ id, tool, text, subject, effects, created_at: when }, erase) {
  const title = tool ? named("receipt", tool) : text;
  const eraser = iconButton("trash", t("erase", { title }), () => erase(id));
  const heeded = effects.length ? h("p.faint", effects.join(" ")) : notice("warn", "warning", h("p", t("noRule")));
  const about = tool ? subject && h("p.faint.written", subject) : heeded;
  return h("li.spread", h("div", h("p.written", title), about, h("small", moment(when))), eraser);
}
