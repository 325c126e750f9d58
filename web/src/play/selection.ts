// Matches clicks to moves, by the spots that each move changes.
//
// A click means the smallest move that changes the spot, as taking a stone takes all those beyond it. Where that would
// leave some move out of reach, as the move in both of Wythoff's heaps, clicks add up and the move is then confirmed.

import type { Move } from "../solver/replies";

export class Selection {
  spots: string[] = [];
  /** The indexes of the moves that change each spot. Of moves that do just the same, only the first counts. */
  readonly #changing = new Map<string, number[]>();
  readonly #isDirect: boolean;

  constructor(private readonly moves: Move[]) {
    const seen = new Set<string>();
    moves.forEach(({ changes, leaves }, index) => {
      const effect = `${changes.join(" ")} ${leaves}`;
      if (changes.length === 0 || seen.has(effect)) return;
      seen.add(effect);
      for (const spot of changes) {
        if (!this.#changing.get(spot)?.push(index)) this.#changing.set(spot, [index]);
      }
    });
    const reached = new Set([...this.#changing.keys()].map((spot) => this.meant([spot])));
    reached.delete(undefined);
    this.#isDirect = reached.size === seen.size;
  }

  canClick(spot: string): boolean {
    return this.#changing.has(spot);
  }

  /** The moves that change all these `spots`. */
  candidates(spots: string[] = this.spots): number[] {
    const [first = "", ...others] = spots;
    return (this.#changing.get(first) ?? []).filter((index) =>
      others.every((spot) => this.moves[index]?.changes.includes(spot)),
    );
  }

  /** The one move that these `spots` stand for, if there is one. */
  meant(spots: string[] = this.spots): number | undefined {
    const all = this.candidates(spots);
    const anchored = all.filter((index) => this.moves[index]?.anchors.includes(spots[0] ?? ""));
    const pool = anchored.length > 0 ? anchored : all;
    const size = (index: number): number => this.moves[index]?.changes.length ?? 0;
    const least = Math.min(...pool.map(size));
    const smallest = pool.filter((index) => size(index) === least);
    const chosen = smallest.length > 1 ? smallest.filter((index) => this.#namesInOrder(index, spots)) : smallest;
    return chosen.length === 1 ? chosen[0] : undefined;
  }

  /** Whether the label of a move names several squares in this order, as a step and then a shot. */
  #namesInOrder(index: number, spots: string[]): boolean {
    // The id of a square is `part:row,column`.
    const names = spots.map((spot) => spot.replace(/^\d+:(.*),/, "($1, ") + ")");
    const places = names.map((name) => this.moves[index]?.text.indexOf(name) ?? -1);
    return spots.length > 1 && places.every((place, rank) => place > (places[rank - 1] ?? -1));
  }

  /** The selection that a click on `spot` would make. It starts anew if no move fits both. */
  extended(spot: string): string[] {
    const both = this.spots.includes(spot) ? this.spots : [...this.spots, spot];
    return this.candidates(both).length > 0 ? both : [spot];
  }

  /** Returns the move to make, if the click settles one. */
  click(spot: string): number | undefined {
    if (this.spots.includes(spot)) {
      const confirmed = this.meant();
      this.spots = this.spots.filter((other) => other !== spot);
      return confirmed;
    }
    this.spots = this.extended(spot);
    const candidates = this.candidates();
    const isWhole = candidates.every((index) => this.moves[index]?.changes.length === this.spots.length);
    return this.#isDirect || candidates.length === 1 || isWhole ? this.meant() : undefined;
  }
}
