// Past conversations in the sidebar: the latest first, with a search and a way to older ones.

import * as api from "./api.js";
import { button } from "./controls.js";
import { fill, h } from "./dom.js";
import { isToday } from "./language/formats.js";
import { t } from "./language/words.js";

const PAGE = 100;
const SEARCH_FROM = 8;
const TYPING_MS = 200;

export class History {
  search = h("input", {
    type: "search",
    maxlength: 200,
    hidden: true,
    "aria-label": t("search"),
    placeholder: t("search"),
  });
  list = h("div");
  element = h("div.history", this.search, this.list);
  pages = 1;

  /** `link` makes a conversation's item, and `onDrawn` is told of each new list. */
  constructor(link, onDrawn) {
    Object.assign(this, { link, onDrawn });
    this.search.addEventListener("input", () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.turnTo(1), TYPING_MS);
    });
  }

  turnTo(pages) {
    this.pages = pages;
    this.refresh().catch(() => {}); // The list stays as it was.
  }

  async refresh() {
    const request = (this.latest = Symbol());
    const words = this.search.value.trim();
    const pages = Array.from({ length: this.pages }, (_, page) => api.conversations(words, PAGE, page * PAGE));
    const found = (await Promise.all(pages)).flat();
    if (request === this.latest) this.draw(found, words);
  }

  draw(found, words) {
    const periods = Map.groupBy(found, ({ updated_at: when }) => (isToday(when) ? t("today") : t("earlier")));
    const groups = [...periods].map(([period, items]) => [h("h2", period), h("ul", items.map(this.link))]);
    const older = button(t("older"), () => this.turnTo(this.pages + 1), { look: "quiet" });
    const focused = this.list.querySelector("a:focus")?.hash;
    this.search.hidden &&= found.length < SEARCH_FROM;
    fill(
      this.list,
      groups.length ? groups : h("p.faint", words ? t("noMatches") : t("noConversations")),
      found.length === this.pages * PAGE && older,
    );
    [...this.list.querySelectorAll("a")].find(({ hash }) => hash === focused)?.focus();
    this.onDrawn();
  }
}
