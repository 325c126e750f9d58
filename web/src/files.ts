// The tabs of the open files, and all that makes, opens, saves or closes one.

import { askText, choose, dialog, tell } from "./dialogs";
import { button, element, fill, saveAs } from "./dom";
import type { Checker } from "./solver/checker";
import { SHIPPED, type ShippedGame } from "./work/shipped";
import { isRules, isSnapshot, snapshotOf, type Workspace } from "./work/workspace";

const TEMPLATE = `## Say the rules here.
game mine(n) {
  move "take {k}" for k in 1..2 -> mine(n - k)
}

# Try: play mine(10)
# Try: table mine(n) for n in 0..20
`;

export class Files {
  readonly tabs = element("nav", { class: "tabs", "aria-label": "Files" });

  constructor(
    private readonly workspace: Workspace,
    private readonly checker: Checker,
  ) {}

  showTabs(): void {
    const hadFocus = this.tabs.contains(document.activeElement);
    const tab = (name: string): HTMLElement =>
      element(
        "span",
        { class: "tab" },
        button(name, () => this.workspace.show(name), { "aria-current": name === this.workspace.shown && "true" }),
        button("×", () => this.#close(name), { class: "quiet", "aria-label": `Close ${name}` }),
      );
    const names = this.workspace.names().filter((name) => !isSnapshot(name));
    fill(
      this.tabs,
      ...names.map(tab),
      button("+", () => this.#create(), { class: "quiet", "aria-label": "New file", title: "New file" }),
    );
    const current = this.tabs.querySelector<HTMLElement>("[aria-current]");
    this.tabs.scrollLeft = current ? current.offsetLeft - this.tabs.offsetLeft - 40 : 0;
    if (hadFocus) current?.focus();
  }

  save(): void {
    const { shown } = this.workspace;
    if (shown) saveAs(shown, this.workspace.text(shown) ?? "");
  }

  pickFromDisk(): void {
    const input = element("input", { type: "file", multiple: true });
    input.addEventListener("change", () => void this.open([...(input.files ?? [])]));
    input.click();
  }

  async open(files: File[]): Promise<void> {
    // The rules come last, so that they are what is shown.
    for (const file of files.toSorted((a, b) => Number(isRules(a.name)) - Number(isRules(b.name)))) {
      const { text, problems } = await this.checker.decode(file);
      if (text !== undefined) await this.#add(file.name.normalize(), text);
      else
        await tell(
          `${file.name} was not opened`,
          problems.map(({ message, help }) => `${message}; ${help ?? "try again"}.`).join(" "),
        );
    }
  }

  /** Lets the user pick a shipped game, and opens a copy of it. Resolves to whether one was opened. */
  async pickShipped(): Promise<boolean> {
    const game = await dialog<ShippedGame>("Games", (close) => {
      const search = element("input", { type: "search", placeholder: "Find a game", "aria-label": "Find a game" });
      const list = element("div", { class: "catalogue" });
      const card = (one: ShippedGame): HTMLElement =>
        button(element("span", {}, element("b", {}, one.title), element("span", {}, one.about)), () => close(one), {
          "aria-label": one.title,
        });
      const fillList = (): void => {
        const wanted = search.value.trim().toLowerCase();
        fill(
          list,
          ...SHIPPED.filter(({ title, about }) => `${title} ${about}`.toLowerCase().includes(wanted)).map(card),
        );
      };
      search.addEventListener("input", fillList);
      fillList();
      return [search, list];
    });
    const name = game && (await this.#add(game.file, game.text));
    if (name && game.snapshots) this.workspace.write(snapshotOf(name), game.snapshots);
    return Boolean(name);
  }

  /** Adds a file and shows it. No other text is replaced without a question. Resolves to the name that it has got. */
  async #add(wanted: string, text: string): Promise<string | undefined> {
    let name = wanted;
    if (![undefined, text].includes(this.workspace.text(name))) {
      const choice = await choose(`${name} is open already`, "The one that is open has another text.", [
        "Keep both",
        "Replace it",
      ]);
      if (!choice) return undefined;
      if (choice === "Keep both") name = this.workspace.freeName(name);
    }
    this.workspace.write(name, text);
    if (!isSnapshot(name)) this.workspace.show(name);
    return name;
  }

  async #create(): Promise<void> {
    const fault = (name: string): string => {
      if (!/^[^/\\]+\.\w+$/.test(name) || isSnapshot(name))
        return "Give a name such as mine.game, or edges.csv for data.";
      return this.workspace.text(name) === undefined ? "" : "A file of that name is open.";
    };
    const name = await askText("Name of the new file", this.workspace.freeName("mine.game"), fault);
    if (name) await this.#add(name.normalize(), isRules(name) ? TEMPLATE : "");
  }

  async #close(name: string): Promise<void> {
    const text = this.workspace.text(name) ?? "";
    if (text !== "" && !SHIPPED.some((game) => game.text === text)) {
      const choice = await choose(`Close ${name}?`, "Its text will no longer be kept in this browser.", [
        "Save and close",
        "Discard",
      ]);
      if (!choice) return;
      if (choice === "Save and close") saveAs(name, text);
    }
    this.workspace.remove(name);
  }
}
