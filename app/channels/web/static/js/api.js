// Every route that the page uses.

import { file, json, path } from "./http.js";

const RECONNECT_MS = 2000;
const get = (url) => json("GET", url);
const post = (url, body = {}, headers = {}) => json("POST", url, body, headers);
const put = (url, body, headers) => json("PUT", url, body, headers);
const remove = (url) => json("DELETE", url);

export const me = () => get("/api/me");
export const switchUser = (email) => post("/api/session", { email });
export const signOut = () => post("/auth/logout");
export const readiness = () => get("/readyz");

export const conversations = (words, limit, offset) =>
  get(path`/api/conversations?q=${words}&limit=${limit}&offset=${offset}`);
export const conversation = (id) => get(path`/api/conversations/${id}`);
export const deleteConversation = (id) => remove(path`/api/conversations/${id}`);
export const ask = (text, id, key) => post("/api/jobs", { text, conversation_id: id }, { "Idempotency-Key": key });
export const job = (id) => get(path`/api/jobs/${id}`);
export const stop = (id) => post(path`/api/jobs/${id}/stop`);

export const run = (id) => get(path`/api/runs/${id}`);
export const rate = (id, helpful, comment) => post(path`/api/runs/${id}/feedback`, { helpful, comment });
export const dispute = (id, note) => post(path`/api/runs/${id}/dispute`, { note });
export const askPerson = (id) => post(path`/api/runs/${id}/ask-person`);
export const source = (id, n) => get(path`/api/runs/${id}/citations/${n}`);
export const original = (id, n) => file(path`/api/runs/${id}/citations/${n}/original`);
export const exported = (id, n, format) =>
  file(path`/api/runs/${id}/citations/${n}/export?format=${format}&captioned=true`);

export const approvals = () => get("/api/approvals");
export const proposal = (id) => get(path`/api/approvals/${id}`);
export const approve = (id) => post(path`/api/approvals/${id}/approve`);
export const reject = (id) => post(path`/api/approvals/${id}/reject`);
export const edit = (id, changes) => post(path`/api/approvals/${id}/edit`, { changes });
export const settle = (id, happened) => post(path`/api/approvals/${id}/settle`, { happened });

export const requests = () => get("/api/requests");
export const answerRequest = (id, choice, comment) => post(path`/api/requests/${id}/${choice}`, { comment });

export const notifications = () => get("/api/notifications");
export const markRead = () => post("/api/notifications/read");

export const escalations = (closed = false) => get(path`/api/escalations?closed=${closed}`);
export const replyToEscalation = (id, text) => post(path`/api/escalations/${id}/reply`, { text });
export const closeEscalation = (id) => post(path`/api/escalations/${id}/close`);

export const memories = () => get("/api/memory");
export const remember = (text) => post("/api/memory", { text });
export const forget = (id) => remove(path`/api/memory/${id}`);
export const forgetAll = () => remove("/api/memory");

export const mail = (folder, limit) => get(path`/api/${folder}?limit=${limit}`);
export const markMailRead = (id) => post(path`/api/inbox/${id}/read`);
export const calendar = (start, days) => get(path`/api/calendar?start=${start}&days=${days}`);
export const colleagues = (typed) => get(path`/api/directory?q=${typed}`);
export const rooms = () => get("/api/rooms");

export const library = () => get("/api/library");
export const upload = (document, options) =>
  put(path`/api/documents/${document.name}?` + new URLSearchParams(options), document, { Prefer: "respond-async" });
export const setReaders = (id, readers) => put(path`/api/library/${id}/readers`, { readers });
export const removeDocument = (id) => remove(path`/api/documents/${id}`);
export const tryQuestion = (text, groups) => post("/api/library/try", { text, groups });
export const gaps = () => get("/api/gaps");
export const dismissGap = (id) => remove(path`/api/gaps/${id}`);
export const answers = () => get("/api/answers");
export const answer = (id) => get(path`/api/answers/${id}`);
export const saveAnswer = (id, wording) => (id ? put(path`/api/answers/${id}`, wording) : post("/api/answers", wording));
export const removeAnswer = (id) => remove(path`/api/answers/${id}`);
export const usage = (weeks, specialist) => get(path`/api/usage?weeks=${weeks}&specialist=${specialist}`);
export const writes = () => get("/api/writes");
export const switchWrites = (enabled) => put("/api/writes", { enabled });

/** The job once it has ended, or null if `signal` aborts first. It outlasts a lost connection or replica. */
export async function follow(id, watcher, signal) {
  while (!signal.aborted) {
    const found = (await stream(id, watcher, signal)) ?? (await job(id).catch(unlessPassing));
    if (found && !["queued", "running"].includes(found.state)) return signal.aborted ? null : found;
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
  return null;
}

/** EventSource reconnects by itself after a drop, but gives up on an error status, and does not say which. */
function stream(id, watcher, signal) {
  const events = new EventSource(path`/api/jobs/${id}/events`);
  return new Promise((resolve) => {
    signal.addEventListener("abort", () => resolve(null));
    events.addEventListener("open", () => watcher.connected(true));
    events.addEventListener("step", ({ data }) => watcher.add(JSON.parse(data)));
    events.addEventListener("end", ({ data }) => resolve(JSON.parse(data)));
    events.addEventListener("error", () => {
      watcher.connected(false);
      if (events.readyState === EventSource.CLOSED) resolve(null);
    });
  }).finally(() => events.close());
}

function unlessPassing(error) {
  if (!error.passing) throw error;
}
