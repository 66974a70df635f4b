// A conversation. Runs live on the server, so leaving or reloading only stops watching them.

import * as api from "../api.js";
import { refreshCards } from "../approvals/card.js";
import { confirming, loading, problem } from "../controls.js";
import { announce, fill, h } from "../dom.js";
import { changed } from "../events.js";
import { t } from "../language/words.js";
import { Composer, hasKeyboard } from "./composer.js";
import { draft } from "./draft.js";
import { Exchange } from "./exchange.js";
import { Progress } from "./progress.js";
import { welcome } from "./welcome.js";

const NEAR_END_PIXELS = 160;

export class Conversation {
  scroller = h("div.scroller");
  thread = h("div.thread");
  exchanges = new Map();
  /** The key of each question whose sending failed: if it did arrive, sending it again does not ask twice. */
  keys = new Map();

  constructor({ me, signal }, id, runId) {
    this.id = id || undefined;
    this.signal = signal;
    const typed = draft(() => `conserje.draft.${me.user.id}.${this.id ?? ""}`);
    this.composer = new Composer((text, sent) => this.ask(text, sent), typed);
    this.composer.input.toggleAttribute("data-start", hasKeyboard());
    this.element = [this.scroller, this.composer.element];
    if (this.id) this.loaded = this.load(runId);
    else
      fill(
        this.scroller,
        welcome(me, (text) => this.composer.offer(text)),
      );
  }

  async load(runId) {
    fill(this.scroller, h("div.measure", loading()));
    try {
      const { exchanges, jobs } = await api.conversation(this.id);
      if (this.signal.aborted) return;
      this.showThread(exchanges[0]?.question ?? jobs[0]?.text);
      for (const exchange of exchanges) this.add(exchange.run_id, exchange.question).show(exchange);
      this.watch(jobs);
      (this.exchanges.get(runId)?.element ?? this.thread.lastElementChild)?.scrollIntoView();
    } catch (error) {
      fill(
        this.scroller,
        h(
          "div.measure",
          problem(error, () => this.load(runId)),
        ),
      );
    }
  }

  showThread(title = "") {
    const erase = async () => {
      await api.deleteConversation(this.id);
      location.hash = "#/";
      changed();
    };
    const eraser = confirming(t("deleteConversation"), t("deleteForGood"), erase);
    fill(
      this.scroller,
      h("div.measure", h("h1.unseen", t("conversation")), h("div.thread-tools", eraser), this.thread),
    );
    document.title = `${title.slice(0, 60)} · Conserje`;
  }

  add(runId, question) {
    const exchange = new Exchange(
      question,
      (text) => this.composer.submit(text),
      (answer) => this.carryOn(answer),
    );
    this.exchanges.get(runId)?.element.remove();
    this.exchanges.set(runId, exchange);
    this.thread.append(exchange.element);
    return exchange;
  }

  async ask(text, sent) {
    if (!this.keys.has(text)) this.keys.set(text, crypto.getRandomValues(new Uint32Array(4)).join("-"));
    const job = await api.ask(text, this.id, this.keys.get(text));
    this.keys.delete(text);
    sent();
    if (!this.id && !this.signal.aborted) {
      this.composer.carryDraft(() => (this.id = job.conversation_id));
      history.replaceState(null, "", `#/conversations/${this.id}`);
      this.showThread(text);
    }
    changed();
    this.watch([job]);
    this.thread.lastElementChild.scrollIntoView();
  }

  /** A conversation's jobs run in order. */
  async watch(jobs) {
    const waiting = jobs.map((job) => ({ job, exchange: this.add(job.id, job.text), progress: new Progress() }));
    for (const { exchange, progress } of waiting) fill(exchange.reply, progress.element);
    for (const { job, exchange, progress } of waiting) {
      this.composer.working(() => api.stop(job.id));
      try {
        const ended = await progress.during(api.follow(job.id, progress, this.signal));
        if (ended) this.finish(exchange, ended);
      } catch (error) {
        fill(
          exchange.reply,
          problem(error, () => this.watch([job])),
        );
      }
    }
    this.composer.working(null);
  }

  finish(exchange, outcome) {
    const { scrollHeight, scrollTop, clientHeight } = this.scroller;
    if (outcome.answer?.proposals.length) refreshCards(this.thread); // A new proposal may have replaced an old one.
    exchange.show(outcome);
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS) exchange.element.scrollIntoView();
    announce((exchange.reply.querySelector(".answer") ?? exchange.reply).innerText);
    changed();
  }

  carryOn(answer) {
    this.finish(this.add(answer.run_id, null), { answer });
  }
}
