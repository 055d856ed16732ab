// @ts-check
import { fill, h } from "./dom.js";
import { messageOf, problem } from "./parts.js";

/** A refusal by the API. */
export class Refusal extends Error {
  /** @param {number} status @param {{error: string, team?: boolean}} body */
  constructor(status, body) {
    super(body.error);
    this.status = status;
    this.team = body.team ?? false;
  }
}

/** Tells of the end of the session, with a "signed-out" event. */
export const events = new EventTarget();

/** @param {string} proof */
export const keepProof = (proof) => localStorage.setItem("proof", proof);

/** @param {string} path @param {RequestInit} init */
export async function send(path, init = {}) {
  const headers = { "Patchbay-Proof": localStorage.getItem("proof") ?? "", ...init.headers };
  const response = await fetch("api/" + path, { ...init, headers }).catch((error) => {
    throw init.signal?.aborted ? error : new Error("The console does not answer. If it has ended, run `patchbay console` again.");
  });
  if (response.ok) return response;
  if (response.status === 401) events.dispatchEvent(new Event("signed-out"));
  throw new Refusal(response.status, await response.json().catch(() => ({ error: `The request failed with status ${response.status}.` })));
}

/** @template T @param {string} path @param {AbortSignal} [signal] @returns {Promise<T>} */
export const get = async (path, signal) => (await send(path, { signal })).json();

/** @param {string} path @param {object} body */
export const post = (path, body = {}) => send(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

/** Says why what is shown may be out of date. */
export const outage = h("div", "outage");

/** A feed keeps one thing on the page up to date, for as long as the page can be seen. @template T */
export class Feed {
  #path = "";
  #stop = new AbortController();
  #last = "";

  /** @param {AbortSignal} signal @param {number} interval in ms @param {(data: T) => void} draw @param {Element} [faults] where to say that there is no such thing */
  constructor(signal, interval, draw, faults) {
    this.signal = signal;
    this.interval = interval;
    this.draw = draw;
    this.faults = faults;
    this.paused = false;
    document.addEventListener("visibilitychange", () => document.hidden || this.paused || this.refresh(), { signal });
  }

  /** @param {string} path or "" for none */
  follow(path) {
    if (path === this.#path) return;
    this.#path = path;
    this.#last = "";
    this.refresh();
  }

  async refresh() {
    this.#stop.abort();
    this.#stop = new AbortController();
    const signal = AbortSignal.any([this.signal, this.#stop.signal]), began = performance.now();
    if (!this.#path) return;
    try {
      const text = await (await send(this.#path, { signal })).text();
      fill(outage);
      if (text !== this.#last) this.draw(JSON.parse(text));
      this.#last = text;
    } catch (error) {
      if (signal.aborted) return;
      if (this.faults && error instanceof Refusal && error.status < 500) return fill(this.faults, problem(error));
      if (outage.textContent !== messageOf(error)) fill(outage, problem(error));
    }
    // A slow query is repeated less often.
    setTimeout(() => signal.aborted || document.hidden || this.paused || this.refresh(), Math.max(this.interval, 4 * (performance.now() - began)));
  }
}
