// The page's language. Answers come in the language of the question, whatever this is.

import { preference } from "../preferences.js";
import { NAMES } from "./names.js";
import { PHRASES } from "./phrases.js";

export const LANGUAGES = { en: "English", es: "Español" };

export function language() {
  const wanted = [preference("language"), ...navigator.languages.map((tag) => tag.split("-")[0])];
  return wanted.find((code) => Object.hasOwn(LANGUAGES, code)) ?? "en";
}

const chosen = ([en, es]) => (language() === "es" ? es : en);

export const t = (key, values = {}) => chosen(PHRASES[key]).replace(/\{(\w+)\}/g, (_, name) => values[name]);

export const isNamed = (kind, term) => Object.hasOwn(NAMES[kind], term);

/** What to call one of the server's terms. A team file can add any, so an unknown one is only tidied. */
export function named(kind, term) {
  if (isNamed(kind, term)) return chosen(NAMES[kind][term]);
  return term.charAt(0).toUpperCase() + term.slice(1).replaceAll("_", " ");
}
