// Reads the rules while they are typed. It has a worker of its own, so that a long question does not hold it up.

import type { Sources } from "../work/workspace";
import { problem, type Problem, type Word } from "./replies";
import { deadline, Solver, type Watch } from "./solver";

const MOST_SECONDS = 5;

function briefly(): Watch {
  return { signal: deadline(MOST_SECONDS, problem("limit", "the rules take too long to check")) };
}

export class Checker {
  readonly #solver: Solver;

  constructor(sources: () => Sources) {
    this.#solver = new Solver(sources);
  }

  /** The errors and warnings of the file with this `name`, and the words that there are if it has no error. */
  async check(name: string): Promise<{ problems: Problem[]; words?: Word[] }> {
    // A session gives each warning only once.
    this.#solver.renew();
    const reply = await this.#solver.withRules((thread) => thread.call("vocabulary"), briefly());
    const isOwn = ({ labels }: Problem): boolean => labels.some((label) => label.file === name);
    return { ...reply, problems: reply.problems.filter(isOwn) };
  }

  /** The words that there are, even if the rules have errors. */
  async words(): Promise<Word[]> {
    const reply = await this.#solver.despiteErrors((thread) => thread.call("vocabulary"), briefly());
    return ("words" in reply && reply.words) || [];
  }

  /** What `help` says of a `word`. It is empty if it says nothing. */
  async help(word: string): Promise<string> {
    const reply = await this.#solver.despiteErrors((thread) => thread.call("run", `help ${word}`, 0), briefly());
    const block = "blocks" in reply ? reply.blocks?.[0] : undefined;
    return block?.kind === "code" ? block.text : "";
  }

  /** The text of a file that the user has opened, or why it is none. */
  async decode(file: File): Promise<{ text?: string; problems: Problem[] }> {
    const bytes = new Uint8Array(await file.arrayBuffer());
    return this.#solver.inSession((thread) => thread.call("decode", file.name, bytes));
  }
}
