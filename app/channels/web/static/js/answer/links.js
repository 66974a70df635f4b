// An address becomes a link only when a cited document has that very address, and it always shows where it leads.
// Anyone can send a mail, so an address in one stays text.

import { h } from "../dom.js";

const ADDRESS = /(https?:\/\/[^\s<>"'“”«»()[\]]*[^\s<>"'“”«»()[\].,;:!?…])/;

export function citedAddresses(citations) {
  const quotes = citations.filter(({ kind }) => kind === "document").map(({ quote }) => quote ?? "");
  return new Set(quotes.flatMap((quote) => quote.split(ADDRESS).filter((_, index) => index % 2)));
}

export function linked(text, addresses) {
  const link = (href) => h("a", { href, target: "_blank", rel: "noopener noreferrer" }, href);
  return text.split(ADDRESS).map((part) => (addresses.has(part) ? link(part) : part));
}
