// A session that outlives its workers. It loads the files anew when they have changed or its worker has ended, and
// then repeats what was defined at the prompt.

import type { Sources } from "../work/workspace";
import { isError, problem, type Problem, type Progress, type Reply } from "./replies";
import { Ended, Thread } from "./thread";

/** How one piece of work is watched and stopped. */
export interface Watch {
  /** The work ends when this is aborted, with the problem that is its reason. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export const STOPPED = problem("interrupted", "Stopped.");

/** A signal that is aborted with the `reason` after so many `seconds`. No `set timeout` in a link can lift that. */
export function deadline(seconds: number, reason: Problem): AbortSignal {
  const controller = new AbortController();
  setTimeout(() => controller.abort(reason), seconds * 1000);
  return controller.signal;
}

export class Solver {
  /** The commands that have changed the session, in order. */
  definitions: string[] = [];
  /** Changes whenever the session is begun anew, and so forgets its answers and its game. */
  generation = 0;
  #thread: Thread | undefined;
  #opened: Sources | undefined;
  #loadErrors: Problem[] = [];
  /** The warnings about dropped definitions that the user has not seen yet. */
  #lapsed: Problem[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly sources: () => Sources) {}

  /** Does `work` in the session as it is, after all that was asked before. */
  inSession<R extends Reply>(work: (thread: Thread) => Promise<R>, watch: Watch = {}): Promise<R | Reply> {
    const done = this.#queue.then(() => this.#watched(work, watch));
    this.#queue = done;
    // Work that is stopped while it waits need not wait for its turn to say so.
    const { signal } = watch;
    const stopped = new Promise<Reply>((resolve) =>
      signal?.addEventListener("abort", () => resolve({ problems: [signal.reason as Problem] })),
    );
    return Promise.race([done, stopped]);
  }

  /** As `inSession`, with the files as they are now. If the rules have errors, those are the reply. */
  withRules<R extends Reply>(work: (thread: Thread) => Promise<R>, watch: Watch = {}): Promise<R | Reply> {
    return this.inSession<R | Reply>(async (thread) => {
      const warnings = await this.#open(thread);
      if (this.#loadErrors.length > 0) return { problems: this.#loadErrors };
      const reply = await work(thread);
      return { ...reply, problems: [...warnings, ...reply.problems] };
    }, watch);
  }

  /** As `withRules`, for work that is of use also when the rules have errors. */
  despiteErrors<R extends Reply>(work: (thread: Thread) => Promise<R>, watch: Watch = {}): Promise<R | Reply> {
    return this.inSession(async (thread) => {
      await this.#open(thread);
      return work(thread);
    }, watch);
  }

  /** Has the next question begin the session anew, with just these `definitions`. */
  renew(definitions: string[] = []): void {
    this.definitions = definitions;
    this.#opened = undefined;
  }

  async #watched<R extends Reply>(
    work: (thread: Thread) => Promise<R>,
    { signal, onProgress }: Watch,
  ): Promise<R | Reply> {
    if (signal?.aborted) return { problems: [signal.reason as Problem] };
    const thread = (this.#thread ??= new Thread());
    const stop = (): void => thread.end(signal?.reason as Problem);
    signal?.addEventListener("abort", stop);
    thread.onProgress = onProgress ?? (() => {});
    try {
      const reply = await work(thread);
      if (reply.needsRestart) thread.end(STOPPED);
      return reply;
    } catch (error) {
      return { problems: [error instanceof Ended ? error.problem : problem("runtime", String(error))] };
    } finally {
      signal?.removeEventListener("abort", stop);
      if (thread.hasEnded) {
        this.#thread = this.#opened = undefined;
        this.generation += 1;
      }
    }
  }

  /** Brings the session up to date with the files. Returns the warnings of that. */
  async #open(thread: Thread): Promise<Problem[]> {
    const sources = this.sources();
    if (sources === this.#opened) return [];
    this.generation += 1;
    await thread.call("open", sources.names, sources.texts);
    const warnings: Problem[] = [];
    this.#loadErrors = [];
    for (const name of sources.rules) {
      const { problems } = await thread.call("load", name);
      if (!problems.some(isError)) warnings.push(...problems);
      else if (name === sources.rules.at(-1)) this.#loadErrors = problems;
      else warnings.push(problem("warning", `${name} has errors, so it is not loaded`));
    }
    if (this.#loadErrors.length === 0) await this.#repeatDefinitions(thread);
    this.#opened = sources;
    return [...warnings, ...this.#lapsed.splice(0)];
  }

  /** One that fails or is stopped is dropped, since it would hold up every later question. */
  async #repeatDefinitions(thread: Thread): Promise<void> {
    for (const command of this.definitions) {
      let fault: string | undefined = "it was stopped";
      try {
        fault = (await thread.call("run", command, 0)).problems.find(isError)?.message;
      } finally {
        if (fault) {
          this.definitions = this.definitions.filter((other) => other !== command);
          this.#lapsed.push(problem("warning", `\`${command}\` no longer holds: ${fault}`));
        }
      }
    }
  }
}
