// The questions that have been asked, each with its answer.

import { button, element, fill, saveAs, type Child } from "../dom";
import { GameCard } from "../play/game-card";
import { isError, problem, type Answer, type Label, type Reply, type TestReport, type Word } from "../solver/replies";
import { deadline, type Solver, type Watch } from "../solver/solver";
import type { Thread } from "../solver/thread";
import { snapshotOf, type Workspace } from "../work/workspace";
import { blockElement } from "./blocks";
import { whileBusy } from "./busy";
import { downloads } from "./downloads";
import { problemElement } from "./problems";

/** How long the questions of a link or a lesson may take in all, and those that are asked again after a reload. */
const SECONDS_ON_OPENING = 10;
/** How many questions are kept for the next visit, beside the definitions and the notes. */
const MOST_KEPT = 30;

interface Entry {
  command: string;
  article: HTMLElement;
  body: HTMLElement;
  /** A question that is unanswered, stopped or wrong is not asked again on the next visit. */
  standing: "open" | "failed" | "answered" | "defines";
}

/** What the transcript needs of the rest of the page. */
export interface Surroundings {
  reveal(label: Label): void;
  edit(command: string): void;
  learn(words: Word[]): void;
}

/** A comment by itself is a note to the reader. */
function isNote(command: string): boolean {
  return command.split("\n").every((line) => line.startsWith("#"));
}

export class Transcript {
  readonly element = element("div", { class: "transcript", role: "log", "aria-label": "Answers" });
  #entries: Entry[] = [];
  #nextId = 1;
  #game: GameCard | undefined;
  /** The entries that the page has opened with are kept even if they fail, as the rules may be mended later. */
  #restored = new Set<Entry>();

  constructor(
    private readonly solver: Solver,
    private readonly workspace: Workspace,
    private readonly surroundings: Surroundings,
  ) {}

  /** Asks the questions that the page opens with. They were not typed just now, so their time is limited. */
  async restore(): Promise<void> {
    const reason = problem(
      "limit",
      `limit reached: opening may take ${SECONDS_ON_OPENING} s`,
      "“Ask again” runs this with no limit",
    );
    const limit = deadline(SECONDS_ON_OPENING, reason);
    const entries = this.workspace.questions.map((command) => this.#add(command));
    this.#restored = new Set(entries);
    for (const entry of entries) await this.#answer(entry, limit);
  }

  async ask(command: string): Promise<void> {
    const entry = this.#add(command);
    this.#bringIntoView(entry.article);
    await this.#answer(entry);
    this.#bringIntoView(entry.article);
  }

  /** Asks the last question again, as after a change of the rules. */
  askAgain(): void {
    const last = this.#entries.findLast((entry) => entry.standing !== "defines" && !isNote(entry.command));
    if (last) void this.ask(last.command);
  }

  /** What a link needs: the definitions and notes, and the last question. */
  lastQuestion(): string[] {
    const isAside = (entry: Entry): boolean => entry.standing === "defines" || isNote(entry.command);
    const last = this.#entries.findLast((entry) => !isAside(entry));
    return this.#entries.filter((entry) => isAside(entry) || entry === last).map((entry) => entry.command);
  }

  /** What a lesson needs: all but the questions that have failed. */
  allQuestions(): string[] {
    return this.#worthKeeping().map((entry) => entry.command);
  }

  /** Marks the answers so far as those of earlier rules. */
  outdate(): void {
    for (const { article, standing, command } of this.#entries) {
      if (standing !== "defines" && !isNote(command)) article.classList.add("outdated");
    }
  }

  clear(): void {
    this.element.replaceChildren();
    this.#entries = [];
    this.solver.renew();
    this.#keep();
  }

  async runTests(name: string, update = false): Promise<void> {
    const body = element("div", { class: "answer" });
    const article = element(
      "article",
      { class: "entry tests" },
      element("header", {}, element("span", { class: "question" }, `Tests of ${name}`)),
      body,
    );
    this.element.append(article);
    this.#bringIntoView(article);
    const report: TestReport = await whileBusy(body, (watch) =>
      this.solver.withRules((thread) => thread.call("test", name, update), watch),
    );
    const { snapshots, failures = [] } = report;
    if (snapshots) this.workspace.write(snapshotOf(name), snapshots);
    const failure = ({ place, message }: { place: string; message: string }): HTMLElement =>
      element(
        "div",
        { class: "problem" },
        element("p", { class: "message" }, place),
        element("pre", {}, message.trimEnd()),
      );
    const none = "This file has no test. A test is a line that starts with check, verify or snapshot.";
    fill(
      body,
      report.summary &&
        element(
          "p",
          { class: `verdict ${failures.length > 0 ? "failed" : "passed"}` },
          report.count ? report.summary : none,
        ),
      ...failures.map(failure),
      ...this.#problems(report),
      Boolean(report.changed) && button("Keep the answers", () => this.runTests(name, true)),
      snapshots && button(`Save ${snapshotOf(name)}`, () => saveAs(snapshotOf(name), snapshots)),
    );
    this.#bringIntoView(article);
  }

  #problems({ problems }: Reply): Child[] {
    return problems.map((one) => problemElement(one, (label) => this.surroundings.reveal(label)));
  }

  /** Shows the end of an `article`, or its start if it is taller than the pane. */
  #bringIntoView(article: HTMLElement): void {
    article.scrollIntoView({ block: article.offsetHeight > this.element.clientHeight ? "start" : "nearest" });
  }

  #add(command: string): Entry {
    const body = element("div", { class: "answer" });
    const entry: Entry = { command, body, article: element("article", { class: "entry" }), standing: "open" };
    const remove = button("×", () => this.#remove(entry), { class: "quiet", "aria-label": "Remove", title: "Remove" });
    if (isNote(command)) {
      entry.article.classList.add("note");
      fill(entry.article, element("header", {}, element("p", {}, command.replace(/^#+ ?/gm, "")), remove));
    } else {
      const question = button(command, () => this.surroundings.edit(command), {
        class: "question",
        title: "Edit this question",
      });
      const again = button("↻", () => this.ask(command), {
        class: "quiet",
        "aria-label": "Ask again",
        title: "Ask again",
      });
      fill(entry.article, element("header", {}, question, again, remove), body);
    }
    this.#entries.push(entry);
    this.element.append(entry.article);
    return entry;
  }

  #remove(entry: Entry): void {
    entry.article.remove();
    this.#entries = this.#entries.filter((other) => other !== entry);
    if (entry.standing === "defines") {
      this.solver.renew(this.#entries.filter((other) => other.standing === "defines").map((other) => other.command));
    }
    this.#keep();
  }

  #worthKeeping(): Entry[] {
    return this.#entries.filter(
      (entry) => ["answered", "defines"].includes(entry.standing) || this.#restored.has(entry),
    );
  }

  #keep(): void {
    const good = this.#worthKeeping();
    const firstKept = good.length - Math.max(MOST_KEPT, this.#restored.size);
    const isKept = (entry: Entry, index: number): boolean =>
      index >= firstKept || entry.standing === "defines" || isNote(entry.command);
    this.workspace.setQuestions(good.filter(isKept).map((entry) => entry.command));
  }

  #run(command: string, id: number, watch: Watch): Promise<Answer> {
    const work = async (thread: Thread): Promise<Answer> => {
      const answer = await thread.call("run", command, id);
      if (answer.changesSession) {
        this.solver.definitions.push(command);
        this.surroundings.learn((await thread.call("vocabulary")).words ?? []);
      }
      return answer;
    };
    // Help is needed most while the rules are wrong. No other answer may come from rules that did not load.
    return /^help\b/.test(command) ? this.solver.despiteErrors(work, watch) : this.solver.withRules(work, watch);
  }

  async #answer(entry: Entry, limit?: AbortSignal): Promise<void> {
    const { command, body } = entry;
    const id = this.#nextId++;
    const answer: Answer = isNote(command)
      ? { problems: [] }
      : await whileBusy(body, (watch) => this.#run(command, id, watch), limit);
    const blocks = (answer.blocks ?? []).map((block) => blockElement(block, body.clientWidth));
    if (answer.game) {
      this.#game?.close();
      this.#game = new GameCard(this.solver, answer.game, () => this.#answer(entry), limit);
      blocks.push(this.#game.element);
    }
    entry.article.classList.remove("outdated");
    body.classList.toggle("failed", answer.passed === false);
    const formats = answer.needsRestart ? [] : (answer.formats ?? []);
    fill(
      body,
      ...blocks,
      ...this.#problems(answer),
      formats.length > 0 && downloads(this.solver, command, id, formats),
    );
    if (answer.problems.some(isError)) entry.standing = "failed";
    else entry.standing = answer.changesSession ? "defines" : "answered";
    this.#keep();
  }
}
