// One turn: the position to click on, and the list of its moves. The spots are one stop for Tab, and the arrow keys go
// from one to the next.

import { button, element, fill } from "../dom";
import type { Game } from "../solver/replies";
import { Selection } from "./selection";
import { panelElement } from "./surfaces";

type Spot = HTMLElement | SVGElement;

const MOST_LISTED = 60;
/** With more moves than this the list can be searched, and starts closed if the position can be clicked. */
const FEW_MOVES = 8;
const DIRECTIONS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function idOf(spot: Spot): string {
  return spot.dataset.spot ?? "";
}

/** Of the `spots` that lie in a direction from `start`, the nearest. A step to the side counts threefold. */
function neighbour(start: Spot, spots: Spot[], [right, down]: [number, number]): Spot | undefined {
  const centre = (spot: Spot): DOMPoint => {
    const { x, y, width, height } = spot.getBoundingClientRect();
    return new DOMPoint(x + width / 2, y + height / 2);
  };
  const from = centre(start);
  const scored = spots.map((spot) => {
    const to = centre(spot);
    const ahead = (to.x - from.x) * right + (to.y - from.y) * down;
    return { spot, ahead, distance: ahead + 3 * Math.abs((to.x - from.x) * down + (to.y - from.y) * right) };
  });
  return scored.filter(({ ahead }) => ahead > 1).sort((a, b) => a.distance - b.distance)[0]?.spot;
}

export class PositionView {
  readonly element = element("div", { class: "position" });
  readonly #selection: Selection;
  readonly #spots: Spot[];
  readonly #clickable: Spot[];
  readonly #guide = element("div", { class: "guide", "aria-live": "polite" });
  readonly #list = element("div", { class: "move-list" });
  readonly #search = element("input", { type: "search", placeholder: "Find a move", "aria-label": "Find a move" });

  /** With no `play`, the position is only shown. `kinds` is kept from turn to turn, for the colours of counters. */
  constructor(
    private readonly game: Game,
    kinds: string[],
    private readonly play?: (index: number) => void,
  ) {
    const panels = element(
      "div",
      { class: "panels" },
      ...game.panels.map((panel, index) => panelElement(panel, index, kinds)),
    );
    this.element.append(panels);
    this.#selection = new Selection(play ? game.moves : []);
    this.#spots = [...panels.querySelectorAll<Spot>("[data-spot]")];
    this.#clickable = this.#spots.filter((spot) => this.#selection.canClick(idOf(spot)));
    this.#clickable.forEach((spot, index) => this.#enable(spot, index === 0));
    if (!play) return;
    this.#search.addEventListener("input", () => this.#fillList());
    const summary = element(
      "summary",
      {},
      `${game.isCut ? "The first" : "All"} ${game.moves.length} move${game.moves.length === 1 ? "" : "s"}`,
    );
    const isOpen =
      this.#clickable.length === 0 ||
      game.moves.length <= FEW_MOVES ||
      game.moves.some((move) => move.changes.length === 0);
    this.element.append(
      this.#guide,
      element(
        "details",
        { class: "moves", open: isOpen },
        summary,
        game.moves.length > FEW_MOVES && this.#search,
        this.#list,
      ),
    );
    this.#refresh();
  }

  /** Puts the focus where a move can be made, on the spot with this `id` if it is still there. */
  focus(id?: string): void {
    const target =
      this.#clickable.find((spot) => idOf(spot) === id) ?? this.#clickable[0] ?? this.#list.querySelector("button");
    target?.focus({ preventScroll: true });
  }

  #enable(spot: Spot, isFirst: boolean): void {
    spot.setAttribute("role", "button");
    spot.tabIndex = isFirst ? 0 : -1;
    const preview = (): void => this.#mark(this.#selection.meant(this.#selection.extended(idOf(spot))));
    spot.addEventListener("click", () => this.#click(spot));
    spot.addEventListener("pointerenter", (event) => (event as PointerEvent).pointerType === "mouse" && preview());
    spot.addEventListener("pointerleave", () => this.#mark(this.#standing()));
    spot.addEventListener("focus", () => {
      for (const other of this.#clickable) other.tabIndex = other === spot ? 0 : -1;
      if (spot.matches(":focus-visible") && !this.game.hint) preview();
    });
    spot.addEventListener("keydown", (event) => {
      const { key } = event as KeyboardEvent;
      const direction = DIRECTIONS[key];
      if (direction) neighbour(spot, this.#clickable, direction)?.focus();
      else if (key === "Enter" || key === " ") this.#click(spot);
      else if (key === "Escape") this.#cancel();
      else return;
      event.preventDefault();
    });
  }

  #click(spot: Spot): void {
    const move = this.#selection.click(idOf(spot));
    if (move === undefined) this.#refresh();
    else this.play?.(move);
  }

  #cancel(): void {
    this.#selection.spots = [];
    this.#refresh();
  }

  /** The move that is marked while the pointer is on nothing. */
  #standing(): number | undefined {
    return this.#selection.spots.length > 0 ? this.#selection.meant() : this.game.hint?.index;
  }

  /** Marks what a move would change. */
  #mark(move: number | undefined): void {
    const changes = new Set(move === undefined ? [] : this.game.moves[move]?.changes);
    for (const spot of this.#spots) spot.classList.toggle("marked", changes.has(idOf(spot)));
  }

  #moveButton(index: number, look = ""): HTMLElement {
    const made = button(this.game.moves[index]?.text, () => this.play?.(index), { class: `move ${look}` });
    for (const name of ["pointerenter", "focus"]) made.addEventListener(name, () => this.#mark(index));
    for (const name of ["pointerleave", "blur"]) made.addEventListener(name, () => this.#mark(this.#standing()));
    return made;
  }

  #fillList(): void {
    const folded = (text: string): string => text.toLowerCase().replace(/\s/g, "");
    const all = this.#selection.spots.length > 0 ? this.#selection.candidates() : [...this.game.moves.keys()];
    const found = all.filter((index) =>
      folded(this.game.moves[index]?.text ?? "").includes(folded(this.#search.value)),
    );
    const more =
      found.length > MOST_LISTED && element("p", {}, `and ${found.length - MOST_LISTED} more, which the search finds`);
    fill(this.#list, ...found.slice(0, MOST_LISTED).map((index) => this.#moveButton(index)), more);
  }

  #refresh(): void {
    const { spots } = this.#selection;
    const standing = this.#standing();
    const offered = standing !== undefined && this.#moveButton(standing, "primary");
    for (const spot of this.#clickable) spot.setAttribute("aria-pressed", String(spots.includes(idOf(spot))));
    if (spots.length > 0) {
      const advice = offered ? "Click more of what should change, or play:" : "Click more of what should change.";
      fill(
        this.#guide,
        element("span", {}, advice),
        offered,
        button("Cancel", () => this.#cancel()),
      );
    } else if (this.game.hint) {
      fill(this.#guide, element("span", {}, this.game.hint.verdict), offered);
    } else {
      fill(this.#guide, this.#clickable.length > 0 && element("span", {}, "Click what you want to take or change."));
    }
    this.#mark(standing);
    this.#fillList();
  }
}
