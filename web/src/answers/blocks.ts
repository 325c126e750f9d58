// The blocks of an answer as elements.

import { element, withCode } from "../dom";
import type { Block, Cell, Table } from "../solver/replies";

/** A table of short numbers goes across the page if it has more rows than these, and no more columns. */
const SHORT_TABLE = 6;
const MOST_ACROSS = 3;
const WIDEST_ACROSS = 7;
/** About how wide a figure is in a table, and the space around a cell, in pixels. */
const FIGURE_WIDTH = 8.5;
const CELL_PADDING = 16;

function data({ kind, text }: Cell): HTMLElement {
  return element("td", { class: kind, title: kind === "losing" ? "The player to move loses" : undefined }, text);
}

function heading({ kind, text }: Cell, scope: "row" | "col"): HTMLElement {
  return element("th", { class: kind, scope }, text);
}

/** Each column as a row, in as many stretches as it takes to fit so many pixels of `room`. */
function across(header: Cell[], rows: Cell[][], widest: number, room: number): HTMLElement[] {
  const headingWidth = Math.max(...header.map(({ text }) => text.length)) * FIGURE_WIDTH + CELL_PADDING;
  const fitting = Math.max(1, Math.floor((room - headingWidth) / (widest * FIGURE_WIDTH + CELL_PADDING)));
  const count = fitting > 5 && fitting < rows.length ? fitting - (fitting % 5) : fitting;
  const stretches = [];
  for (let start = 0; start < rows.length; start += count) {
    const stretch = rows.slice(start, start + count);
    const line = (name: Cell, column: number): HTMLElement =>
      element("tr", {}, heading(name, "row"), ...stretch.flatMap((row) => row.slice(column, column + 1)).map(data));
    stretches.push(element("tbody", {}, ...header.map(line)));
  }
  return stretches;
}

function table({ header, rows, isGrid }: Table, room: number): HTMLElement {
  const widest = Math.max(...rows.flat().map(({ text }) => text.length));
  if (header && !isGrid && rows.length > SHORT_TABLE && header.length <= MOST_ACROSS && widest <= WIDEST_ACROSS) {
    return element("table", { class: "across" }, ...across(header, rows, widest, room));
  }
  const line = (row: Cell[]): HTMLElement =>
    element("tr", {}, ...row.map((cell, column) => (isGrid && column === 0 ? heading(cell, "row") : data(cell))));
  const head = header && element("thead", {}, element("tr", {}, ...header.map((cell) => heading(cell, "col"))));
  return element("table", { class: isGrid ? "grid" : "list" }, head, element("tbody", {}, ...rows.map(line)));
}

/** As an image, an SVG file can run no script and load nothing. */
function picture(svg: string, description: string): HTMLElement {
  const url = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  // With its size known, the page does not jump when the image arrives.
  const [width, height] = ["width", "height"].map((side) => new RegExp(` ${side}="(\\d+)"`).exec(svg)?.[1]);
  return element("img", { src: url, alt: description, width, height });
}

/** What is too wide or too long scrolls by itself. */
function scrolling(content: HTMLElement): HTMLElement {
  return element("div", { class: "scrolling" }, content);
}

/** `room` is the width that there is, in pixels. */
export function blockElement(block: Block, room: number): HTMLElement {
  switch (block.kind) {
    case "paragraph":
      return element("p", {}, ...withCode(block.text));
    case "code":
      return scrolling(element("pre", {}, block.text));
    case "table":
      return scrolling(table(block, room));
    case "picture":
      return element("div", { class: "picture" }, picture(block.svg, block.description));
  }
}
