// @ts-check
// One request from its sending to its result, with the questions on the way.
import { send } from "./api.js";
import { fill, h, plain } from "./dom.js";
import { duration, size } from "./format.js";
import { jsonView, parse, textView } from "./json.js";
import { badge, button, fillSafely, problem, section, switcher } from "./parts.js";
import { questionView } from "./question.js";
import { resultView } from "./result.js";

const maxRounds = 100;
const keptNotes = 200;
let lastID = 0;

/** Yields the lines of a response as they come. @param {Response} response */
async function* lines(response) {
  const reader = /** @type {NonNullable<Response["body"]>} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  for (let line = "", piece; !(piece = await reader.read()).done; ) {
    const [first, ...rest] = piece.value.split("\n");
    line += first;
    for (const next of rest) {
      yield line;
      line = next;
    }
  }
}

/** Encodes a request. The arguments go in as they were typed. @param {Method} method @param {string} name @param {string} args @param {object} answers */
function encode(method, name, args, answers) {
  const id = ++lastID, reading = method === "resources/read";
  const rest = JSON.stringify({ ...answers, _meta: { progressToken: id } }).slice(1);
  const subject = reading ? `"uri":${JSON.stringify(name)}` : `"name":${JSON.stringify(name)},"arguments":${args}`;
  return `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":{${subject},${rest}}`;
}

/** @param {Reply} notification */
function describe({ method, params = {} }) {
  if (method === "notifications/progress") return `${plain(params.progress)}${params.total ? ` of ${plain(params.total)}` : ""} ${params.message ?? ""}`;
  return `${params.level ?? method}: ${plain(params.data ?? params)}`;
}

/** An exchange shows itself in node while it runs. */
export class Exchange {
  #status = h("div", { className: "status", role: "status" });
  #notes = h("ol", "notes");
  #shown = h("div", "result");
  #raw = h("div", "pair");
  #stop = new AbortController();
  #took = 0;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.signal = AbortSignal.any([signal, this.#stop.signal]);
    /** @param {"result" | "raw"} tab */
    const show = (tab) => (tabs.show(tab), (this.#raw.hidden = tab !== "raw"), (this.#shown.hidden = tab === "raw"));
    const tabs = switcher({ result: "Result", raw: "Raw" }, show);
    show("result");
    this.node = h("section", "exchange", h("div", "titled", this.#status, tabs.node), this.#notes, this.#shown, this.#raw);
  }

  /** @param {Method} method @param {string} name @param {string} args */
  async run(method, name, args) {
    try {
      for (let round = 0, answers = {}; round < maxRounds; round++) {
        this.#wait("started");
        const [reply, bytes] = await this.#send(encode(method, name, args, answers));
        if (reply.result?.resultType !== "input_required") return this.#finish(reply, bytes);
        this.#wait("asked");
        answers = { requestState: reply.result.requestState, inputResponses: await this.#ask(reply.result.inputRequests ?? {}) };
      }
      throw new Error(`The server still asked for input after ${maxRounds} rounds, so the call was given up.`);
    } catch (error) {
      fill(this.#status, badge(this.signal.aborted ? "cancelled" : "error"));
      fill(this.#shown, !this.signal.aborted && problem(error));
    }
  }

  /** @param {string} state */
  #wait(state) {
    fill(this.#status, badge(state), button("Cancel", () => this.#stop.abort()));
    fill(this.#shown);
  }

  /** @param {string} body @returns {Promise<[Reply, number]>} the response and its size */
  async #send(body) {
    const began = performance.now();
    this.#raw.append(section("Request", jsonView(body)));
    for await (const line of lines(await send("request", { method: "POST", body, signal: this.signal }))) {
      /** @type {Reply} */
      const message = parse(line);
      if (!message.method) {
        this.#took += performance.now() - began;
        this.#raw.append(section("Reply", jsonView(line)));
        return [message, new Blob([line]).size];
      }
      if (this.#notes.children.length === keptNotes) this.#notes.firstChild?.remove();
      this.#notes.append(h("li", "", describe(message)));
      this.#notes.scrollTop = this.#notes.scrollHeight;
    }
    throw new Error("The connection ended before the reply. Calls shows whether the call ran.");
  }

  /** @param {Record<string, Question>} questions */
  async #ask(questions) {
    const answers = [];
    for (const [key, question] of Object.entries(questions)) {
      answers.push([key, await new Promise((resolve, reject) => {
        this.signal.onabort = reject;
        const view = questionView(key, question, resolve);
        fill(this.#shown, view);
        view.focus(); // and no button of it, which a repeated Enter would press
      })]);
    }
    return Object.fromEntries(answers);
  }

  /** @param {Reply} reply @param {number} bytes */
  #finish({ result = {}, error }, bytes) {
    const outcome = error ? error.data?.outcome ?? "error" : result.isError ? "error" : "ok";
    fill(this.#status, badge(outcome), h("small", "", `${duration(1000 * this.#took)} · ${size(bytes)}`));
    fillSafely(this.#shown, () => (error ? textView(error.message) : resultView(result)));
    this.node.scrollIntoView({ block: "nearest" });
  }
}
