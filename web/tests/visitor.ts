// Drives the built page as a visitor would, from disk and with no network.

import { readFile } from "node:fs/promises";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

export const PAGE = new URL("../dist/grundy.html", import.meta.url).href;

export class Visitor {
  readonly prompt: Locator;
  readonly editor: Locator;
  readonly last: Locator;

  constructor(readonly page: Page) {
    this.prompt = page.getByRole("textbox", { name: "Question" });
    this.editor = page.locator(".rules .cm-content");
    this.last = page.locator(".entry").last();
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true }).last();
  }

  async visit(address = PAGE): Promise<void> {
    await this.page.goto(address);
    await expect(this.prompt).toBeVisible();
    await this.settled();
  }

  async settled(): Promise<void> {
    await expect(this.page.locator(".busy")).toHaveCount(0, { timeout: 80_000 });
  }

  /** Asks, and does not wait for the answer. */
  async begin(command: string): Promise<void> {
    await this.prompt.fill(command);
    await this.prompt.press("Enter");
    await expect(this.prompt.locator(".cm-placeholder")).toBeVisible();
  }

  async ask(command: string): Promise<Locator> {
    await this.begin(command);
    await this.settled();
    return this.last.locator(".answer");
  }

  async write(rules: string): Promise<void> {
    await this.editor.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(rules);
  }

  async open(files: Record<string, string | Buffer>): Promise<void> {
    const chooser = this.page.waitForEvent("filechooser");
    await this.button("Open").click();
    const given = Object.entries(files).map(([name, bytes]) => ({ name, mimeType: "", buffer: Buffer.from(bytes) }));
    await (await chooser).setFiles(given);
  }

  /** Opens a file, and waits until it is the one that is shown. */
  async load(name: string, text: string | Buffer): Promise<void> {
    await this.open({ [name]: text });
    await expect(this.page.locator("[aria-current]")).toHaveText(name);
  }

  async pick(game: string): Promise<void> {
    await this.button("Games").click();
    await this.page.getByRole("dialog").getByRole("button", { name: game, exact: true }).click();
    await expect(this.page.locator("[aria-current]")).toHaveText(`${game.replaceAll(" ", "_")}.game`);
    await this.settled();
  }

  async runTests(): Promise<Locator> {
    await this.button("Run tests").click();
    await expect(this.last).toContainText("Tests of");
    await this.settled();
    return this.last;
  }

  /** The file that a click on `source` saves. */
  async saved(source: Locator): Promise<{ name: string; text: string }> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), source.click()]);
    return { name: download.suggestedFilename(), text: await readFile(await download.path(), "utf8") };
  }

  async link(): Promise<string> {
    await this.button("Share").click();
    const link = await this.page.getByRole("textbox", { name: "Link" }).inputValue();
    await this.page.keyboard.press("Escape");
    return link;
  }
}

/** Every test also holds the page to making no request and throwing no error. */
export const test = base.extend<{ visitor: Visitor }>({
  visitor: async ({ page, context }, use) => {
    const faults: string[] = [];
    context.on("request", (request) => /^(file|blob|data):/.test(request.url()) || faults.push(request.url()));
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    const visitor = new Visitor(page);
    await visitor.visit();
    await use(visitor);
    expect(faults).toEqual([]);
  },
});

export { expect };
