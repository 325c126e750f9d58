// One worker, as the page sees it. WebAssembly cannot be interrupted from outside, so to stop it is to end it.

import packed from "virtual:packed-solver";
import { fromBase64 } from "../work/base64";
import { problem, type Problem, type Progress, type Requests, type WorkerMessage } from "./replies";
import SolverWorker from "./worker?worker&inline";

let compiled: Promise<WebAssembly.Module> | undefined;

/** The module is compiled once, and every worker starts from that. */
export function solverModule(): Promise<WebAssembly.Module> {
  compiled ??= (async () => {
    const bytes = new Blob([fromBase64(packed)]).stream().pipeThrough(new DecompressionStream("gzip"));
    return WebAssembly.compileStreaming(new Response(bytes, { headers: { "Content-Type": "application/wasm" } }));
  })();
  return compiled;
}

/** Why a worker has ended with no reply. */
export class Ended extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

function trapProblem(cause: "memory" | "stack" | "fault", detail: string): Problem {
  const installed = "the installed program has more";
  switch (cause) {
    case "memory":
      return problem(
        "limit",
        "limit reached: the browser has no more memory to give",
        `ask about a smaller position; ${installed}`,
      );
    case "stack":
      return problem(
        "limit",
        "limit reached: this is nested too deep for the browser's stack",
        `split it up; ${installed}`,
      );
    case "fault":
      return problem("runtime", `grundy itself has failed: ${detail}`, "your work is safe; please report this");
  }
}

export class Thread {
  onProgress: (progress: Progress) => void = () => {};
  hasEnded = false;
  readonly #worker = new SolverWorker();
  readonly #ready: Promise<void>;
  /** The requests that have no reply yet, oldest first. */
  readonly #waiting: { resolve: (text: string) => void; reject: (reason: Ended) => void }[] = [];
  #reason = problem("interrupted", "stopped");

  constructor() {
    this.#ready = solverModule().then(
      (module) => this.#worker.postMessage(module),
      (error: unknown) =>
        this.end(problem("runtime", `this browser cannot run grundy: ${String(error)}`, "try a newer one")),
    );
    this.#worker.addEventListener("error", (event) => this.end(trapProblem("fault", event.message)));
    this.#worker.addEventListener("message", ({ data }: MessageEvent<WorkerMessage>) => {
      if (data.kind === "reply") this.#waiting.shift()?.resolve(data.text);
      else if (data.kind === "progress") this.onProgress(data.progress);
      else this.end(trapProblem(data.cause, data.detail));
    });
  }

  /** Rejects with `Ended` if the worker ends first. */
  async call<K extends keyof Requests>(name: K, ...args: Parameters<Requests[K]>): Promise<ReturnType<Requests[K]>> {
    await this.#ready;
    if (this.hasEnded) throw new Ended(this.#reason);
    this.#worker.postMessage([name, ...args]);
    const text = await new Promise<string>((resolve, reject) => this.#waiting.push({ resolve, reject }));
    return JSON.parse(text) as ReturnType<Requests[K]>;
  }

  end(reason: Problem): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.#reason = reason;
    this.#worker.terminate();
    for (const { reject } of this.#waiting.splice(0)) reject(new Ended(reason));
  }
}
