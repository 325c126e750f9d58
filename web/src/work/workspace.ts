// The user's files and questions, which are kept in the browser as they change.
//
// Each file has a key of its own, and a tab tells the others of each change, so that none overwrites a newer text. A
// lesson has a space of its own, apart from the visitor's work.

import { createStore, delMany, getMany, keys, promisifyRequest } from "idb-keyval";
import type { Lesson } from "./lesson";

/** The files as the solver takes them. It is a new object whenever anything in it has changed. */
export interface Sources {
  names: string[];
  texts: string[];
  /** The `.game` files in the order of loading. The last is the one being worked on. */
  rules: string[];
}

interface State {
  shown: string;
  questions: string[];
  history: string[];
}

export const OWN_SPACE = "own";
const MOST_HISTORY = 200;

export function isRules(name: string): boolean {
  return /\.game$/i.test(name);
}

/** Snapshots belong to their `.game` file, and have no tab. */
export function isSnapshot(name: string): boolean {
  return /\.snap$/i.test(name);
}

export function snapshotOf(name: string): string {
  return name.replace(/\.game$/i, ".snap");
}

export class Workspace {
  /** Is called when a file is added, removed or brought forward. */
  onFilesChanged: () => void = () => {};
  onStorageFailed: (reason: string) => void = () => {};
  readonly #otherTabs: BroadcastChannel;
  readonly #store = createStore("grundy", "work");
  #files = new Map<string, string>();
  #state: State = { shown: "", questions: [], history: [] };
  #lastRules = "";
  #sources: Sources | undefined;

  constructor(readonly space: string) {
    this.#otherTabs = new BroadcastChannel(`grundy/${space}`);
    this.#otherTabs.addEventListener(
      "message",
      ({ data: [name, text] }: MessageEvent<[string, string | undefined]>) => {
        if (text === undefined) this.#files.delete(name);
        else this.#files.set(name, text);
        this.#sources = undefined;
        if (!this.#files.has(this.shown)) this.#bringForward(this.#fallback());
        this.onFilesChanged();
      },
    );
  }

  /** Reads what is kept in this space, or else starts from the `initial` lesson. */
  async restore(initial: Lesson): Promise<void> {
    this.#files = new Map(initial.files);
    this.#state.questions = [...initial.questions];
    try {
      const own = await this.#keys();
      const values = await getMany<string | State>(own, this.#store);
      if (own.length > 0) this.#files.clear();
      else this.#keepAll();
      own.forEach((key, index) => {
        if (key === this.#stateKey()) this.#state = values[index] as State;
        else this.#files.set(key.slice(this.#fileKey("").length), values[index] as string);
      });
    } catch (error) {
      this.onStorageFailed(String(error));
    }
    this.#bringForward(this.#files.has(this.#state.shown) ? this.#state.shown : this.#fallback());
  }

  /** Resolves when every change so far is stored. The browser keeps the order of a store's transactions. */
  async stored(): Promise<void> {
    await this.#keys();
  }

  /** Drops all that is kept in this space. */
  async erase(): Promise<void> {
    await delMany(await this.#keys(), this.#store);
  }

  get shown(): string {
    return this.#state.shown;
  }

  get questions(): readonly string[] {
    return this.#state.questions;
  }

  get history(): readonly string[] {
    return this.#state.history;
  }

  names(): string[] {
    return [...this.#files.keys()];
  }

  text(name: string): string | undefined {
    return this.#files.get(name);
  }

  /** The `.game` file that was shown last. */
  rulesName(): string | undefined {
    return this.sources().rules.at(-1);
  }

  sources(): Sources {
    const others = (): string[] => this.names().filter((name) => isRules(name) && name !== this.#lastRules);
    this.#sources ??= {
      names: this.names(),
      texts: [...this.#files.values()],
      rules: this.#files.has(this.#lastRules) ? [...others(), this.#lastRules] : others(),
    };
    return this.#sources;
  }

  /** `name`, or one like it that no file has. */
  freeName(name: string): string {
    let free = name;
    for (let number = 2; this.#files.has(free); number++) free = name.replace(/(\.[^.]*)?$/, `-${number}$1`);
    return free;
  }

  write(name: string, text: string): void {
    const isNew = !this.#files.has(name);
    this.#files.set(name, text);
    this.#sources = undefined;
    this.#keep((store) => store.put(text, this.#fileKey(name)));
    this.#otherTabs.postMessage([name, text]);
    if (isNew) this.onFilesChanged();
  }

  remove(name: string): void {
    for (const gone of isRules(name) ? [name, snapshotOf(name)] : [name]) {
      this.#files.delete(gone);
      this.#otherTabs.postMessage([gone, undefined]);
      this.#keep((store) => store.delete(this.#fileKey(gone)));
    }
    this.#sources = undefined;
    this.show(name === this.shown ? this.#fallback() : this.shown);
  }

  show(name: string): void {
    this.#bringForward(name);
    this.#keepState();
    this.onFilesChanged();
  }

  setQuestions(questions: string[]): void {
    if (questions.join("\0") === this.questions.join("\0")) return;
    this.#state.questions = questions;
    this.#keepState();
  }

  remember(command: string): void {
    this.#state.history = [...this.history.filter((earlier) => earlier !== command), command].slice(-MOST_HISTORY);
    this.#keepState();
  }

  /** The files with these `questions`. */
  lesson(questions: readonly string[]): Lesson {
    const rules = this.sources().rules;
    const names = [...this.names().filter((name) => !rules.includes(name)), ...rules];
    return { version: 1, files: names.map((name) => [name, this.text(name) ?? ""]), questions: [...questions] };
  }

  #fallback(): string {
    return this.names().findLast(isRules) ?? this.names().findLast((name) => !isSnapshot(name)) ?? "";
  }

  #bringForward(name: string): void {
    this.#state.shown = name;
    if (isRules(name) && name !== this.#lastRules) {
      this.#lastRules = name;
      this.#sources = undefined;
    }
  }

  #stateKey(): string {
    return `${this.space}/state`;
  }

  #fileKey(name: string): string {
    return `${this.space}/file/${name}`;
  }

  async #keys(): Promise<string[]> {
    return (await keys<string>(this.#store)).filter((key) => key.startsWith(`${this.space}/`));
  }

  #keepState(): void {
    this.#keep((store) => store.put(this.#state, this.#stateKey()));
  }

  #keepAll(): void {
    for (const [name, text] of this.#files) this.#keep((store) => store.put(text, this.#fileKey(name)));
    this.#keepState();
  }

  #keep(change: (store: IDBObjectStore) => void): void {
    const storing = async (): Promise<unknown> =>
      this.#store("readwrite", (store) => {
        change(store);
        // Left to itself, the transaction would wait for the page to hear back, and be lost in a reload.
        store.transaction.commit();
        return promisifyRequest(store.transaction);
      });
    storing().catch((error: unknown) => this.onStorageFailed(String(error)));
  }
}
