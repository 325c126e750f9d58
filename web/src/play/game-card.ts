// A game in play, as an answer in the transcript.

import { whileBusy } from "../answers/busy";
import { problemElement } from "../answers/problems";
import { button, element, fill, type Child } from "../dom";
import type { Action, Game, Problem, Side } from "../solver/replies";
import type { Solver } from "../solver/solver";
import { PositionView } from "./position-view";

/** The machine waits so long before it moves, so that the player sees what their own move has left. */
const MILLISECONDS_BEFORE_REPLY = 450;
const MOVES_SHOWN = 2;

const STARTS: [Side, string][] = [
  ["you", "You start"],
  ["machine", "The machine starts"],
  ["people", "Two people"],
];
const STRENGTHS: [number, string][] = [
  [0, "Perfect machine"],
  [25, "Errs now and then"],
  [60, "Errs often"],
];

function choice<T extends string | number>(
  name: string,
  options: [T, string][],
  current: T,
  pick: (value: T) => void,
): HTMLElement {
  const all: [T, string][] = options.some(([value]) => value === current)
    ? options
    : [...options, [current, `Errs ${current}%`]];
  const select = element(
    "select",
    { "aria-label": name },
    ...all.map(([value, label]) => element("option", { selected: value === current }, label)),
  );
  select.addEventListener("change", () => pick(all[select.selectedIndex]?.[0] ?? current));
  return select;
}

export class GameCard {
  readonly element = element("section", { class: "game", "aria-label": "Game", tabindex: -1 });
  readonly #generation: number;
  readonly #kinds: string[] = [];
  #isOpen = true;
  #isBusy = false;
  #reply: ReturnType<typeof setTimeout> | undefined;
  /** The spot that had the keyboard's focus when the last move was made. */
  #focusedSpot: string | undefined;

  /** `restart` asks for the game anew. If the machine starts, its first move is under the `limit`. */
  constructor(
    private readonly solver: Solver,
    private game: Game,
    private readonly restart: () => void,
    limit?: AbortSignal,
  ) {
    this.#generation = solver.generation;
    this.#show([], limit);
  }

  /** Ends the game, since the solver holds only one. */
  close(problems: Problem[] = []): void {
    this.#isOpen = false;
    this.#show(problems);
  }

  async #act(action: Action, limit?: AbortSignal): Promise<void> {
    if (this.#isBusy) return;
    this.#isBusy = true;
    clearTimeout(this.#reply);
    const isHeld = (): boolean => this.#isOpen && this.#generation === this.solver.generation;
    const reply = await whileBusy(
      this.element,
      (watch) =>
        this.solver.inSession(
          async (thread) => (isHeld() ? thread.call("play", JSON.stringify(action)) : { problems: [] }),
          watch,
        ),
      limit,
    );
    this.#isBusy = false;
    const next = "game" in reply && reply.game;
    if (next) this.game = next;
    // A hint that reaches a limit changes nothing, and the game can go on.
    this.#isOpen = isHeld() && (Boolean(next) || action.kind === "hint");
    this.#show(reply.problems);
  }

  #status(): string {
    const { ending, toMove, mover } = this.game;
    if (ending) return ending.result;
    if (!this.#isOpen) return this.game.history.length > 0 ? "This game was left." : "Ready to play";
    return { you: "Your move", machine: "The machine is thinking…", people: `${mover} to move` }[toMove];
  }

  #history(): Child {
    const { history } = this.game;
    const item = ({ player, text }: Game["history"][number]): HTMLElement =>
      element("li", {}, element("b", {}, `${player}: `), text);
    const start = Math.max(0, history.length - MOVES_SHOWN) + 1;
    return history.length > 0 && element("ol", { class: "history", start }, ...history.slice(-MOVES_SHOWN).map(item));
  }

  #controls(canMove: boolean): HTMLElement {
    const { first, mistakes, ending, canUndo } = this.game;
    if (!this.#isOpen) {
      const label = this.game.history.length > 0 ? "Play again" : "Play";
      return element("div", { class: "actions" }, button(label, this.restart, { class: "primary" }));
    }
    const again = (side: Side): void => void this.#act({ kind: "again", first: side });
    return element(
      "div",
      { class: "actions" },
      ending?.canRetry && button("Back to the mistake", () => this.#act({ kind: "retry" }), { class: "primary" }),
      !ending && button("Hint", () => this.#act({ kind: "hint" }), { disabled: !canMove }),
      button("Undo", () => this.#act({ kind: "undo" }), { disabled: !canUndo }),
      button("New game", () => again(first)),
      choice("Who starts", STARTS, first, again),
      first !== "people" &&
        choice("The machine's strength", STRENGTHS, mistakes, (share) => void this.#act({ kind: "mistakes", share })),
    );
  }

  #show(problems: Problem[], limit?: AbortSignal): void {
    const { ending, toMove, position, caveat } = this.game;
    const isMachinesTurn = this.#isOpen && !ending && toMove === "machine";
    const canMove = this.#isOpen && !ending && !isMachinesTurn;
    const focused = document.activeElement;
    const hasFocus = this.element.contains(focused);
    if (focused instanceof HTMLElement || focused instanceof SVGElement)
      this.#focusedSpot = focused.dataset.spot ?? this.#focusedSpot;
    const view = new PositionView(
      this.game,
      this.#kinds,
      canMove ? (index) => void this.#act({ kind: "move", index }) : undefined,
    );
    const lessonLine = (line: string): HTMLElement =>
      element("p", { class: line.startsWith(" ") ? "quoted" : "" }, line.trim());
    const controls = this.#controls(canMove);
    fill(
      this.element,
      element("header", {}, element("strong", { role: "status" }, this.#status()), element("code", {}, position)),
      view.element,
      this.#history(),
      ending && ending.lesson.length > 0 && element("div", { class: "lesson" }, ...ending.lesson.map(lessonLine)),
      caveat && element("p", { class: "caveat" }, caveat),
      ...problems.map((one) => problemElement(one, () => {})),
      controls,
    );
    if (hasFocus && canMove) view.focus(this.#focusedSpot);
    else if (hasFocus)
      (ending ? (controls.querySelector("button") ?? this.element) : this.element).focus({ preventScroll: !ending });
    if (ending && this.#isOpen) controls.scrollIntoView({ block: "nearest" });
    clearTimeout(this.#reply);
    if (isMachinesTurn)
      this.#reply = setTimeout(() => void this.#act({ kind: "reply" }, limit), MILLISECONDS_BEFORE_REPLY);
  }
}
