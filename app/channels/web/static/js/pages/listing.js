// The shape that every list shares: a title, a line that explains it, and content that is loaded.

import { load } from "../controls.js";
import { h } from "../dom.js";

export function listing(title, explanation, build) {
  const content = h("div.stack");
  document.title = `${title} · Conserje`;
  load(content, build);
  return h(
    "div.scroller",
    h("div.measure.listing", h("h1", { "data-start": true }, title), h("p.faint", explanation), content),
  );
}
