// The line at which questions are asked, with the earlier ones under the arrow keys.

import {
  acceptCompletion,
  currentCompletions,
  selectedCompletionIndex,
  setSelectedCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, insertNewline } from "@codemirror/commands";
import { Prec } from "@codemirror/state";
import { EditorView, keymap, placeholder, tooltips } from "@codemirror/view";
import type { Workspace } from "../work/workspace";
import type { Assistant } from "./assistant";

/** Whether a bracket is still open, outside strings and comments. */
function isUnfinished(text: string): boolean {
  const code = text.replace(/"(\\.|[^"\\\n])*"|#.*/g, "");
  return code.replace(/[^([{]/g, "").length > code.replace(/[^)\]}]/g, "").length;
}

/** Takes the first completion if none is picked, and otherwise lets Tab move on. */
function complete(view: EditorView): boolean {
  if (currentCompletions(view.state).length === 0) return false;
  if (selectedCompletionIndex(view.state) === null) view.dispatch({ effects: setSelectedCompletion(0) });
  acceptCompletion(view);
  return true;
}

export class Prompt {
  readonly view: EditorView;
  onAsk: (command: string) => void = () => {};
  /** How many entries back in the history the line is, and what was typed before going there. */
  #stepsBack = 0;
  #draft = "";

  constructor(
    private readonly workspace: Workspace,
    assistant: Assistant,
  ) {
    const keys = keymap.of([
      { key: "Enter", run: (view) => acceptCompletion(view) || this.#enter(), shift: insertNewline },
      { key: "Tab", run: complete },
      { key: "ArrowUp", run: () => this.#recall(1) },
      { key: "ArrowDown", run: () => this.#recall(-1) },
    ]);
    this.view = new EditorView({
      extensions: [
        assistant.extension("prompt"),
        Prec.high(keys),
        history(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        placeholder("Ask a question"),
        tooltips({ parent: document.body }),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Question", enterkeyhint: "send" }),
      ],
    });
    assistant.attach(this.view);
  }

  set(text: string): void {
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert: text },
      selection: { anchor: text.length },
    });
  }

  submit(): void {
    const command = this.view.state.doc.toString().trim();
    if (!command) return;
    this.workspace.remember(command);
    this.#stepsBack = 0;
    this.set("");
    this.onAsk(command);
  }

  /** An empty last line hands in whatever is there, so that a missing bracket cannot trap anyone. */
  #enter(): boolean {
    const text = this.view.state.doc.toString();
    if (isUnfinished(text) && !text.endsWith("\n")) return insertNewline(this.view);
    this.submit();
    return true;
  }

  /** Goes a `step` back in the history, unless the cursor has a line to go to that way. */
  #recall(step: 1 | -1): boolean {
    const { doc, selection } = this.view.state;
    const { history: earlier } = this.workspace;
    const stepsBack = this.#stepsBack + step;
    const isAtEdge = doc.lineAt(selection.main.head).number === (step === 1 ? 1 : doc.lines);
    if (!isAtEdge || stepsBack < 0 || stepsBack > earlier.length) return false;
    if (this.#stepsBack === 0) this.#draft = doc.toString();
    this.#stepsBack = stepsBack;
    this.set(earlier[earlier.length - stepsBack] ?? this.#draft);
    return true;
  }
}
