// The company's documents: adding, replacing and removing them, their readers, and a question tried as a group.

import { answerBody } from "../answer/body.js";
import * as api from "../api.js";
import { attempt, button, confirming, field, form, loading, nothing, notice } from "../controls.js";
import { announce, fill, focus, h } from "../dom.js";
import { icon } from "../icons.js";
import { dotted, moment, number } from "../language/formats.js";
import { named, t } from "../language/words.js";
import { readerPills, readersPicker } from "./readers.js";
import { Uploads, chooseFiles, dropZone } from "./uploads.js";

const SHOWN = 50;
const SEARCHED_FROM = 20;
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

export async function documentsTab({ signal }) {
  const shelf = new Shelf(await api.library(), signal);
  const { groups, sources, uploads } = shelf.library;
  for (const job of uploads) shelf.uploads.follow(job.name, job);
  return [
    shelf.adding(),
    shelf.uploads.element,
    trial(groups),
    sources.length > 0 && [h("h2.group", t("fromSharePoint")), h("ul.card.rows", sources.map(sourceRow))],
    shelf.heading,
    shelf.list,
  ];
}

class Shelf {
  heading = h("div.spread");
  list = h("div.stack");
  sampleNote = h("small", t("sampleGoes"));
  search = h("input.filter", { type: "search", "aria-label": t("findDocument"), placeholder: t("findDocument") });

  constructor(library, signal) {
    this.library = library;
    this.uploads = new Uploads(() => this.refresh(), signal);
    this.search.addEventListener("input", () => this.show());
    fill(this.heading, h("h2.group", t("storedDocuments")), this.search);
    this.show();
  }

  async refresh() {
    this.library = await api.library();
    this.show();
  }

  show() {
    const { documents, sample } = this.library;
    const found = documents.filter(({ source, title }) => plain(`${source} ${title}`).includes(plain(this.search.value)));
    const rows = found.slice(0, SHOWN).map((document) => this.row(document));
    this.search.hidden = documents.length < SEARCHED_FROM && !this.search.value;
    this.sampleNote.hidden = !sample;
    fill(
      this.list,
      rows.length ? h("ul.card.rows", rows) : nothing("document", t("noDocuments")),
      found.length > SHOWN && h("small", t("someShown", { shown: SHOWN, all: number(found.length) })),
    );
  }

  /** A file with a stored document's name replaces it, and can only narrow its readers. */
  adding() {
    const [readers, slot] = [readersPicker(this.library.groups), h("div.slot")];
    const use = (files) =>
      attempt(card, slot, () => {
        const options = files.map(({ name }) => {
          const old = this.library.documents.find(({ source }) => source === name);
          const keeps = old && !(old.readers.includes("everyone") && readers.chosen().length);
          return { ...(old && { replaces: old.id }), ...(!keeps && { readers: readers.read() }) };
        });
        files.forEach((file, index) => this.uploads.send(file, options[index]));
      });
    const choose = button(t("chooseFiles"), () => chooseFiles(true, use));
    const zone = dropZone(use, icon("upload"), h("p", t("dropFiles")), choose);
    const card = h("div.card.stack", readers.element, zone, slot, h("small", t("sameName")), this.sampleNote);
    return card;
  }

  row({ id, source, title, readers, warnings, stored_at: when }) {
    const picker = readersPicker(this.library.groups, readers);
    const change = async (request, said) => {
      await request;
      await this.refresh();
      focus(this.list);
      announce(said);
    };
    const replace = ([file]) => {
      this.uploads.send(file, { replaces: id });
      this.uploads.element.scrollIntoView({ block: "nearest" });
    };
    const more = [
      button(t("replace"), () => chooseFiles(false, replace), { symbol: "upload" }),
      confirming(t("remove"), t("removeForGood"), () => change(api.removeDocument(id), t("removed"))),
    ];
    const submit = () => change(api.setReaders(id, picker.read()), t("saved"));
    const warned = warnings.length > 0 && h("span.pill.bad", icon("warning"), t("readInPart"));
    return h(
      "li.kept",
      h(
        "details",
        h("summary", h("div", h("p.written", source), h("small", dotted(title, moment(when)))), h("p.facts", warned, readerPills(readers))),
        h(
          "div.stack",
          warnings.map((text) => notice("warn", "warning", h("p", { lang: "en" }, text))),
          form({ label: t("saveReaders"), submit, more }, picker.element),
        ),
      ),
    );
  }
}

function sourceRow({ url, readers, documents, synced_at: when, error, failed }) {
  const synced = when ? t("lastSync", { when: moment(when) }) : t("neverSynced");
  const problems = failed.map(({ source, reason }) => h("li.written", { lang: "en" }, `${source}: ${reason}`));
  return h(
    "li.stack.tight",
    h("p.written", url.replaceAll("%20", " ")),
    h("p.facts", readerPills(readers), h("small", dotted(t("documentCount", { count: number(documents) }), synced))),
    error && notice("bad", "warning", h("p", { lang: "en" }, error)),
    failed.length > 0 && h("details", h("summary", t("unreadable", { count: failed.length })), h("ul.faint", problems)),
  );
}

function trial(groups) {
  const [words, result] = [h("input", { type: "text", required: true, autocomplete: "off" }), h("div.slot.stack")];
  const options = groups.map((group) => h("option", { value: group }, named("group", group)));
  const group = h("select", h("option", { value: "" }, t("anyEmployee")), options);
  async function submit() {
    fill(result, loading());
    const answer = await api.tryQuestion(words.value, group.value ? [group.value] : []).finally(() => fill(result));
    // No run is stored, so a citation has nothing to open.
    const sources = answer.citations.map(({ n, source }) => `[${n}] ${source}`);
    fill(result, answerBody({ ...answer, citations: [] }), h("small", dotted(...sources)));
    announce(result.innerText);
  }
  const asking = form({ label: t("tryIt"), submit }, field(t("theQuestion"), words), field(t("askAs"), group));
  return h("details.card.trial", h("summary", t("tryQuestion")), h("div.stack", asking, result));
}
