// The replies of the library, as `src/page` and `src/render/view.rs` write them.

/** The line counts from 1, and the column from 0 in the text with its accents composed. */
export interface Place {
  line: number;
  column: number;
}

export interface Label {
  file: string;
  from: Place;
  to: Place;
  quote: string;
  text: string;
}

export interface Problem {
  /** `warning`, or the kind of error that the JSON format has. */
  kind: string;
  message: string;
  labels: Label[];
  notes: string[];
  help: string | null;
}

export interface Reply {
  problems: Problem[];
  needsRestart?: boolean;
}

export interface Cell {
  kind: "text" | "number" | "losing";
  text: string;
}

export interface Table {
  kind: "table";
  header: Cell[] | null;
  rows: Cell[][];
  isGrid: boolean;
}

export type Block =
  { kind: "paragraph" | "code"; text: string } | { kind: "picture"; svg: string; description: string } | Table;

export interface Word {
  word: string;
  kind: "defined" | "builtin" | "command" | "reserved" | "keyword";
  detail: string;
}

export interface Row {
  label: string;
  counters: string[];
  size: string | null;
}

export interface Square {
  id: string;
  piece: string;
  colour: number | null;
}

export interface Vertex {
  id: string;
  x: number;
  y: number;
  isThere: boolean;
  hasToken: boolean;
  mark: Mark | null;
}

/** What stands on a vertex or an edge, and the place of its colour in the palette. */
export interface Mark {
  name: string;
  colour: number | null;
}

export type Edge = [from: string, to: string, mark: Mark | null];

export type Panel = { title: string; lines: string[] } & (
  | { kind: "rows"; rows: Row[] }
  | { kind: "board"; squares: Square[][] }
  | { kind: "graph"; vertices: Vertex[]; edges: Edge[] }
  | { kind: "blank" }
);

/** A spot is written as the index of its panel, a colon, and its id there. */
export interface Move {
  text: string;
  leaves: string;
  changes: string[];
  anchors: string[];
}

export type Side = "you" | "machine" | "people";

export interface Game {
  position: string;
  first: Side;
  mistakes: number;
  toMove: Side;
  mover: string;
  history: { player: string; text: string }[];
  canUndo: boolean;
  panels: Panel[];
  moves: Move[];
  isCut: boolean;
  hint: { index: number; verdict: string } | null;
  caveat: string;
  ending?: { result: string; lesson: string[]; canRetry: boolean };
}

export type Action =
  | { kind: "move"; index: number }
  | { kind: "reply" | "hint" | "undo" | "retry" }
  | { kind: "again"; first: Side }
  | { kind: "mistakes"; share: number };

export interface Answer extends Reply {
  blocks?: Block[];
  formats?: string[];
  passed?: boolean;
  changesSession?: boolean;
  game?: Game;
}

export interface TestReport extends Reply {
  count?: number;
  summary?: string;
  changed?: number;
  failures?: { place: string; message: string }[];
  snapshots?: string;
}

/** What a worker can be asked. */
export interface Requests {
  open(names: string[], texts: string[]): Reply;
  decode(name: string, bytes: Uint8Array): Reply & { text?: string };
  load(name: string): Reply;
  vocabulary(): Reply & { words?: Word[] };
  run(command: string, id: number): Answer;
  download(id: number, format: string): Reply & { text?: string; remark?: string | null };
  test(name: string, update: boolean): TestReport;
  play(action: string): Reply & { game?: Game };
}

export interface Progress {
  positions: number;
  bytes: number;
  /** Who wins, if that is known before the value. */
  winner: string;
}

export type WorkerMessage =
  | { kind: "reply"; text: string }
  | { kind: "progress"; progress: Progress }
  | { kind: "trap"; cause: "memory" | "stack" | "fault"; detail: string };

export function isError(problem: Problem): boolean {
  return problem.kind !== "warning";
}

export function problem(kind: string, message: string, help: string | null = null): Problem {
  return { kind, message, help, labels: [], notes: [] };
}
