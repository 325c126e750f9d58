// The editor of the file that is shown, with its errors marked in place.

import { closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { type Diagnostic, linter, lintGutter, lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import { drawSelection, EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { button, element, fill, withCode } from "../dom";
import type { Checker } from "../solver/checker";
import { isError, type Label, type Place, type Problem } from "../solver/replies";
import { isRules, type Workspace } from "../work/workspace";
import type { Assistant } from "./assistant";

const MILLISECONDS_BEFORE_CHECK = 250;

/** The solver counts columns with accents composed, and what is typed need not be. */
function offset(doc: Text, place: Place): number {
  const line = doc.line(Math.min(place.line, doc.lines));
  let column = Math.min(place.column, line.length);
  if (line.text !== line.text.normalize()) {
    while (column < line.length && line.text.slice(0, column + 1).normalize().length <= place.column) column++;
  }
  return line.from + column;
}

function explanation({ message, notes, help }: Problem): string {
  return [message, ...notes, help].filter(Boolean).join(". ");
}

export class RulesEditor {
  readonly view = new EditorView();
  /** The first problems in words, for those who cannot hover over their marks. */
  readonly status = element("div", { class: "editor-status", role: "status" });
  /** Is called when the user has changed the text. */
  onEdit: () => void = () => {};
  onRun: () => void = () => {};
  /** The state of each file, with its own history of edits. */
  readonly #states = new Map<string, EditorState>();
  #name: string | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly checker: Checker,
    private readonly assistant: Assistant,
  ) {}

  /** Shows the file that the workspace has brought forward. */
  follow(): void {
    if (this.#name !== undefined) this.#states.set(this.#name, this.view.state);
    this.#name = this.workspace.shown;
    const text = this.workspace.text(this.#name) ?? "";
    const kept = this.#states.get(this.#name);
    const isCurrent = kept?.doc.toString() === text;
    this.view.setState(isCurrent ? kept : EditorState.create({ doc: text, extensions: this.#extensions(this.#name) }));
    this.assistant.attach(this.view);
    this.status.replaceChildren();
  }

  /** Selects the place of an error, if its file is open. */
  reveal({ file, from, to }: Label): void {
    if (this.workspace.text(file) === undefined) return;
    if (file !== this.#name) this.workspace.show(file);
    const { doc } = this.view.state;
    this.view.dispatch({ selection: { anchor: offset(doc, from), head: offset(doc, to) }, scrollIntoView: true });
    this.view.focus();
  }

  #extensions(name: string): Extension {
    const run = (): boolean => {
      this.onRun();
      return true;
    };
    const common = [
      lineNumbers(),
      history(),
      drawSelection(),
      highlightSpecialChars(),
      EditorView.lineWrapping,
      EditorView.editable.of(name !== ""),
      EditorView.contentAttributes.of({ "aria-label": `The text of ${name}` }),
      keymap.of([{ key: "Mod-Enter", run }, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        this.workspace.write(name, update.state.doc.toString());
        this.onEdit();
      }),
    ];
    if (!isRules(name)) return common;
    const marks = linter((view) => this.#marks(name, view.state.doc), { delay: MILLISECONDS_BEFORE_CHECK });
    return [
      common,
      this.assistant.extension("rules"),
      bracketMatching(),
      closeBrackets(),
      indentOnInput(),
      marks,
      lintGutter(),
    ];
  }

  async #marks(name: string, doc: Text): Promise<Diagnostic[]> {
    const { problems, words } = await this.checker.check(name);
    if (words) this.assistant.learn(words);
    const marks: Diagnostic[] = [];
    const lines: HTMLElement[] = [];
    for (const problem of problems) {
      const label = problem.labels.find(({ file }) => file === name);
      if (!label) continue;
      const severity = isError(problem) ? "error" : "warning";
      const message = explanation(problem);
      const renderMessage = (): Node => element("span", {}, ...withCode(message));
      marks.push({ from: offset(doc, label.from), to: offset(doc, label.to), severity, message, renderMessage });
      const place = button(`Line ${label.from.line}`, () => this.reveal(label), { class: "link" });
      lines.push(element("p", { class: severity }, place, ": ", renderMessage()));
    }
    if (name === this.#name) fill(this.status, ...lines.slice(0, 3));
    return marks;
  }
}
