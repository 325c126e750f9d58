// Draws one part of a position: heaps as stones, boards as squares, graphs as vertices.
//
// Whatever may be clicked has its id in `data-spot`.

import { element, shape } from "../dom";
import type { Edge, Mark, Panel, Row, Square, Vertex } from "../solver/replies";

/** How many colours of piece the style sheet has. */
const COLOURS = 7;
const EDGE_LENGTH = 64;
const VERTEX_RADIUS = 17;

/** `kinds` are the signs that have shown in this game, which keep their colours. New ones are added to it. */
function rows(all: Row[], prefix: string, kinds: string[]): HTMLElement {
  kinds.push(...[...new Set(all.flatMap((row) => row.counters))].filter((sign) => !kinds.includes(sign)).sort());
  const line = ({ label, counters, size }: Row, row: number): HTMLElement => {
    const counter = (sign: string, index: number): HTMLElement => {
      const isPlain = sign === "o" && (size !== null || kinds.every((kind) => "o.".includes(kind)));
      const look = sign === "." ? "gap" : `colour-${kinds.filter((kind) => kind !== ".").indexOf(sign) % COLOURS}`;
      const name = `${label} ${isPlain ? "stone" : sign} ${index + 1}${all.length > 1 && !label ? ` of row ${row + 1}` : ""}`;
      return element(
        "span",
        { class: `counter ${look}`, "data-spot": `${prefix}${row},${index}`, "aria-label": name.trim() },
        !isPlain && sign,
      );
    };
    const count = size ?? (kinds.length === 1 && counters.length > 0 ? String(counters.length) : null);
    return element(
      "div",
      { class: "row" },
      element("span", { class: "label" }, label),
      element(
        "span",
        { class: "counters" },
        ...counters.map(counter),
        count && element("span", { class: "size" }, count),
      ),
    );
  };
  return element("div", { class: "rows" }, ...all.map(line));
}

function board(squares: Square[][], prefix: string): HTMLElement {
  const square = ({ id, piece, colour }: Square): HTMLElement => {
    const isFilled = piece === "#";
    return element(
      "span",
      {
        class: isFilled ? "square filled" : "square",
        "data-spot": prefix + id,
        "aria-label": `square (${id.replace(",", ", ")}) ${isFilled ? "" : piece}`.trim(),
        title: `(${id.replace(",", ", ")})`,
      },
      piece && !isFilled && element("span", { class: `counter colour-${(colour ?? 0) % COLOURS}` }, piece),
    );
  };
  const grid = element("div", { class: "board" }, ...squares.flat().map(square));
  grid.style.setProperty("--columns", String(squares[0]?.length ?? 1));
  return grid;
}

/** The path of the edge with this `index` among those that join two vertices. Later ones bend aside. */
function edgePath(from: Vertex, to: Vertex, index: number): string {
  const [x, y, toX, toY] = [from.x, from.y, to.x, to.y].map((length) => length * EDGE_LENGTH) as [
    number,
    number,
    number,
    number,
  ];
  if (from === to) {
    const reach = 44 + 14 * index;
    return `M${x} ${y}c${-reach} ${-reach} ${reach} ${-reach} 0 0`;
  }
  const bend = Math.ceil(index / 2) * (index % 2 === 0 ? 0.35 : -0.35);
  return `M${x} ${y}Q${(x + toX) / 2 - bend * (toY - y)} ${(y + toY) / 2 + bend * (toX - x)} ${toX} ${toY}`;
}

/** The classes of a vertex or an edge with this `mark`, and what its name gains. */
function marking(mark: Mark | null): { look: string; words: string } {
  if (!mark) return { look: "", words: "" };
  return { look: ` coloured colour-${(mark.colour ?? 0) % COLOURS}`, words: `, ${mark.name}` };
}

function graph(vertices: Vertex[], edges: Edge[], prefix: string): SVGElement {
  const byId = new Map(vertices.map((vertex) => [vertex.id, vertex]));
  const copies = new Map<string, number>();
  const lines = edges.map(([fromId, toId, mark]) => {
    const { look, words } = marking(mark);
    const id = `${fromId}~${toId}`;
    const index = copies.get(id) ?? 0;
    copies.set(id, index + 1);
    const [from, to] = [byId.get(fromId), byId.get(toId)];
    const d = from && to ? edgePath(from, to, index) : "";
    // The wide path is unseen, and is there to be hit by a finger.
    const paths = ["reach", "line"].map((role) => shape("path", { class: role, d }));
    return shape(
      "g",
      { class: `edge${look}`, "data-spot": prefix + id, "aria-label": `edge (${fromId}, ${toId})${words}` },
      ...paths,
    );
  });
  const dots = vertices.map(({ id, x, y, isThere, hasToken, mark }) => {
    const { look, words } = marking(mark);
    const place = { transform: `translate(${x * EDGE_LENGTH} ${y * EDGE_LENGTH})` };
    if (!isThere) return shape("circle", { class: "gone", r: 3, ...place });
    const parts = [shape("circle", { r: VERTEX_RADIUS }), shape("text", {}, id)];
    return shape(
      "g",
      {
        class: hasToken ? "vertex token" : `vertex${look}`,
        "data-spot": prefix + id,
        "aria-label": `vertex ${id}${hasToken ? ", with a token" : words}`,
        ...place,
      },
      ...parts,
    );
  });
  const margin = edges.some(([from, to]) => from === to) ? 52 : VERTEX_RADIUS + 6;
  const [width, height] = (["x", "y"] as const).map(
    (axis) => Math.max(...vertices.map((vertex) => vertex[axis])) * EDGE_LENGTH + 2 * margin,
  );
  return shape(
    "svg",
    { class: "graph", width, viewBox: `${-margin} ${-margin} ${width} ${height}` },
    ...lines,
    ...dots,
  );
}

export function panelElement(panel: Panel, index: number, kinds: string[]): HTMLElement {
  const prefix = `${index}:`;
  return element(
    "div",
    { class: `panel panel-of-${panel.kind}`, role: "group", "aria-label": panel.title || "The position" },
    panel.title && element("span", { class: "label" }, panel.title),
    element(
      "div",
      { class: "surface" },
      panel.lines.length > 0 && element("pre", {}, panel.lines.join("\n")),
      panel.kind === "rows" && rows(panel.rows, prefix, kinds),
      panel.kind === "board" && board(panel.squares, prefix),
      panel.kind === "graph" && graph(panel.vertices, panel.edges, prefix),
    ),
  );
}
