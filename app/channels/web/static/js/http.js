// Requests to this server. Every failure becomes a `Failure`, with a message for the employee.

import { language, t } from "./language/words.js";

export class Failure extends Error {
  constructor({ code, message, plain }, status = 0) {
    super(plain?.[language()] ?? message);
    this.remedy = message === this.message ? null : message;
    this.code = code;
    this.status = status;
  }

  /** Where to sign in, if that is the remedy. It leads back to this view. */
  get signIn() {
    return this.status === 401 || this.code === "sign_in_required"
      ? `/auth/login?next=${encodeURIComponent(`/${location.hash}`)}`
      : null;
  }

  /** Whether the same request may work later. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/** A template tag that keeps each value within its own part of the path. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export async function send(method, url, body, headers = {}) {
  const reader = { "Accept-Language": language(), "X-Conserje-Zone": Intl.DateTimeFormat().resolvedOptions().timeZone };
  const isJson = body && !(body instanceof Blob);
  const all = { ...reader, ...(isJson && { "Content-Type": "application/json" }), ...headers };
  const sent = isJson ? JSON.stringify(body) : body;
  const response = await fetch(url, { method, headers: all, body: sent }).catch(unreachable);
  if (response.ok) return response;
  const reply = await response.json().catch(() => null);
  throw new Failure(reply?.error ?? { message: t("serverFailed", { status: response.status }) }, response.status);
}

export async function json(...request) {
  const response = await send(...request);
  return response.status === 204 ? null : response.json().catch(unreachable);
}

/** Fetched rather than linked to, so that a refusal is shown and not saved as the file. */
export const file = async (url) => (await send("GET", url)).blob().catch(unreachable);

function unreachable() {
  throw new Failure({ message: t("unreachable") });
}
