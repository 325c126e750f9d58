// Colours the language. Its words come from the library, so that there is one list of them.

import { HighlightStyle, StreamLanguage, syntaxHighlighting, type StringStream } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";
import type { Word } from "../solver/replies";

export const NAME = /[\p{L}_][\p{L}\p{M}\p{N}_]*/u;

interface State {
  /** What is open, innermost last: a string, a brace, or an insertion in a string. */
  open: ('"' | "{" | "insertion")[];
  /** Whether a word here could start a declaration, a clause or a command. */
  isAtStart: boolean;
}

function stringToken(stream: StringStream, state: State): string {
  if (stream.eat('"')) state.open.pop();
  else if (stream.match(/^\{(?!\{)/)) state.open.push("insertion");
  else if (!stream.match(/^(\\.|\{\{|[^"\\{])+/)) stream.next();
  return "string";
}

function wordToken(kinds: Set<Word["kind"]> | undefined, stream: StringStream, isAtStart: boolean): string | null {
  const isCall = stream.peek() === "(";
  if (kinds?.has("reserved") || (isAtStart && !isCall && (kinds?.has("keyword") || kinds?.has("command"))))
    return "keyword";
  if (!isCall) return null;
  return kinds?.has("builtin") ? "builtin" : "def";
}

const colours = HighlightStyle.define([
  { tag: tags.keyword, class: "is-keyword" },
  { tag: tags.string, class: "is-string" },
  { tag: tags.number, class: "is-number" },
  { tag: tags.comment, class: "is-comment" },
  { tag: tags.standard(tags.variableName), class: "is-builtin" },
  { tag: tags.definition(tags.variableName), class: "is-call" },
]);

export function language(words: Word[]): Extension {
  const kinds = new Map<string, Set<Word["kind"]>>();
  for (const { word, kind } of words) kinds.set(word, (kinds.get(word) ?? new Set<Word["kind"]>()).add(kind));
  const name = new RegExp(`^${NAME.source}`, "u");
  const token = (stream: StringStream, state: State): string | null => {
    if (stream.sol()) {
      state.isAtStart = true;
      // A string ends with its line, so that one missing quote does not colour all the rest.
      state.open = state.open.filter((opener) => opener === "{");
    }
    if (state.open.at(-1) === '"') return stringToken(stream, state);
    if (stream.eatSpace()) return null;
    const wasAtStart = state.isAtStart;
    state.isAtStart = false;
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(/^\d[\w]*/)) return "number";
    // The braces of a partizan value start no insertion.
    if (stream.match(/^value"[^"]*"?/)) return "string";
    if (stream.match(name)) {
      const style = wordToken(kinds.get(stream.current()), stream, wasAtStart);
      state.isAtStart = ["slow", "snapshot", "plot", "left", "right"].includes(stream.current());
      return style;
    }
    const symbol = stream.next();
    if (symbol === '"' || symbol === "{") state.open.push(symbol);
    state.isAtStart = symbol === "{";
    return symbol === '"' || (symbol === "}" && state.open.pop() === "insertion") ? "string" : null;
  };
  const parser = StreamLanguage.define<State>({
    startState: () => ({ open: [], isAtStart: true }),
    copyState: (state) => ({ ...state, open: [...state.open] }),
    token,
    indent: (state, after, { unit }) => unit * Math.max(0, state.open.length - Number(after.startsWith("}"))),
    languageData: {
      commentTokens: { line: "#" },
      indentOnInput: /^\s*\}$/,
      closeBrackets: { brackets: ["(", "[", "{", '"'] },
    },
  });
  return [parser, syntaxHighlighting(colours)];
}
