// What the editor and the prompt both have: colours, completion, and help on hover.

import {
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import { Compartment, type Extension } from "@codemirror/state";
import { type EditorView, hoverTooltip, type Tooltip } from "@codemirror/view";
import { element } from "../dom";
import type { Checker } from "../solver/checker";
import type { Word } from "../solver/replies";
import { language, NAME } from "./language";

export class Assistant {
  readonly #language = new Compartment();
  readonly #views = new Set<EditorView>();
  #words: Word[] = [];
  /** The names that were defined at the prompt, which the checker does not know. */
  #promptWords: Word[] = [];

  constructor(private readonly checker: Checker) {}

  extension(place: "rules" | "prompt"): Extension {
    return [
      this.#language.of(language(this.#words)),
      // At the prompt Enter asks the question, unless a completion has been picked with the arrows.
      autocompletion({
        override: [(context) => this.#complete(context, place)],
        icons: false,
        selectOnOpen: place === "rules",
      }),
      hoverTooltip((view, at) => this.#help(view, at)),
    ];
  }

  /** Keeps the colours of a `view` up to date. Call it again when the view has been given another state. */
  attach(view: EditorView): void {
    this.#views.add(view);
    view.dispatch({ effects: this.#language.reconfigure(language(this.#words)) });
  }

  learn(words: Word[]): void {
    const isFirst = this.#words.length === 0;
    this.#words = words;
    if (isFirst) for (const view of this.#views) this.attach(view);
  }

  learnFromPrompt(words: Word[]): void {
    this.#promptWords = words;
  }

  async #helpBox(word: string): Promise<HTMLElement | null> {
    const text = await this.checker.help(word);
    return text ? element("pre", { class: "help" }, text) : null;
  }

  #complete(context: CompletionContext, place: "rules" | "prompt"): CompletionResult | null {
    const typed = context.matchBefore(/[A-Za-z_]\w*/);
    const isInText = ["comment", "string"].includes(syntaxTree(context.state).resolveInner(context.pos, -1).name);
    // Most names of one or two letters are the user's own variables.
    if (isInText || (!context.explicit && (!typed || typed.text.length < 3))) return null;
    const from = typed?.from ?? context.pos;
    const isFirst = context.state.sliceDoc(0, from).trim() === "";
    const all = place === "prompt" ? [...this.#words, ...this.#promptWords] : this.#words;
    const options = new Map<string, Completion>();
    for (const { word, kind, detail } of all) {
      if (options.has(word) || !word.startsWith(typed?.text ?? "") || (kind === "command" && !isFirst)) continue;
      const rest = detail.startsWith(word) ? detail.slice(word.length) : "";
      options.set(word, {
        label: word,
        detail: rest,
        boost: kind === "command" ? 1 : 0,
        info: () => this.#helpBox(word),
      });
    }
    return { from, options: [...options.values()] };
  }

  async #help(view: EditorView, at: number): Promise<Tooltip | null> {
    const range = view.state.wordAt(at);
    const word = range && view.state.sliceDoc(range.from, range.to);
    const isInText = ["comment", "string"].includes(syntaxTree(view.state).resolveInner(at).name);
    if (!range || !word || isInText || NAME.exec(word)?.[0] !== word) return null;
    const dom = await this.#helpBox(word);
    return dom && { pos: range.from, end: range.to, create: () => ({ dom }) };
  }
}
