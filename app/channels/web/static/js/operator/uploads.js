// Files on their way in: each has a row that follows its job on the server.

import * as api from "../api.js";
import { notice, problem } from "../controls.js";
import { announce, fill, h } from "../dom.js";
import { Failure } from "../http.js";
import { t } from "../language/words.js";

const POLL_MS = 500;

export class Uploads {
  element = h("div.stack.slot");
  /** The server takes one upload at a time, so the rest wait here. */
  sending = Promise.resolve();

  constructor(onEnded, signal) {
    Object.assign(this, { onEnded, signal });
  }

  send(file, options) {
    const job = this.sending.then(() => api.upload(file, options));
    this.sending = job.catch(() => {});
    return this.follow(file.name, job);
  }

  async follow(name, started) {
    const bar = h("progress", { "aria-label": t("reading", { name }) });
    const row = h("div", h("div.card.upload", h("span.written", name), bar));
    this.element.append(row);
    try {
      let job = await started;
      while (["queued", "running"].includes(job.state)) {
        if (job.progress) bar.value = job.progress;
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        if (this.signal.aborted) return;
        job = await api.job(job.id);
      }
      if (job.error) throw new Failure({ message: job.error.message });
      await this.onEnded();
      const said = job.summary.unchanged ? t("unchanged", { name }) : t("stored", { name });
      fill(row, notice("good", "check", h("p", said)));
      announce(said);
    } catch (error) {
      fill(row, problem(new Error(`${name}: ${error.remedy ?? error.message}`)));
    }
  }
}

/** Ask for files with the system's own dialog. */
export function chooseFiles(multiple, use) {
  const input = h("input", { type: "file", multiple, onchange: () => use([...input.files]) });
  input.click();
}

export function dropZone(use, ...content) {
  const zone = h("div.drop", content);
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.dataset.over = "";
  });
  zone.addEventListener("dragleave", () => delete zone.dataset.over);
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    delete zone.dataset.over;
    use([...event.dataTransfer.files]);
  });
  return zone;
}
