import { statSync } from "node:fs";
import { expect, PAGE, test } from "./visitor";

test("the page is one small file, which opens with an example and its answer", async ({ visitor, page }) => {
  expect(statSync(new URL(PAGE)).size).toBeLessThan(6e6);
  await expect(visitor.editor).toContainText("game stones(n)");
  await expect(page.getByRole("log")).toContainText("stones(10) has value 1: the first player wins");
  await expect(visitor.last.locator("td.losing")).toHaveCount(6);
});

test("every command is answered", async ({ visitor }) => {
  const answers = {
    "eval dim(16)": "has value 5",
    "divisors(6)": "[1, 2, 3, 6]",
    "moves dim(6)": "take 6",
    "line nim(1, 2)": "the second player has lost",
    "explain nim(3, 4, 5)": "nim-sum",
    "print (n, n * n) for n in 2..3": "3 9",
    "losing wythoff(a, b) for a in 0..5, b in a..5": "3 losing positions of 21",
    "period kayles(n) for n in 0..10 ** 18": "Guy–Smith",
    "guess fibonacci_nim(n) for n in 1..100": "Fibonacci",
    "check wins(heap(n)) for n in 0..3": "fails at n = 0",
    "verify cram(2, 3)": "the hints agree",
    "solve buttons(3, 3)": "is solved in",
    games: "wythoff(a, b)",
    "help mex": "least natural number",
    "source dim": "game dim(n)",
    "load stones.game": "loaded stones.game",
    reload: "reloaded",
    stats: "positions solved",
    set: "timeout",
    "set output a.csv": "the page writes no files",
    "tabel dim(1)": "did you mean table?",
  };
  for (const [command, words] of Object.entries(answers)) await expect(await visitor.ask(command)).toContainText(words);
});

test("tables are tables, and pictures are pictures", async ({ visitor }) => {
  const grid = await visitor.ask("table nim(a, b) for a in 0..2, b in 0..3");
  await expect(grid.getByRole("row").last().getByRole("cell")).toHaveText(["2", "3", "0", "1"]);
  await expect(await visitor.ask("table n for n in 1..200_000")).toContainText("only the first part");
  for (const command of [
    "plot kayles(n) for n in 0..99",
    "graph chomp(2, 3)",
    "show cram(2, 3)",
    "plot losing wythoff(a, b) for a in 0..9, b in 0..9",
  ]) {
    const image = (await visitor.ask(command)).getByRole("img");
    await expect.poll(() => image.evaluate((shown: HTMLImageElement) => shown.naturalWidth)).toBeGreaterThan(80);
  }
  await expect(await visitor.ask("graph chomp(5, 5)")).toContainText("too large to draw");
});

test("an answer downloads in each of its formats", async ({ visitor }) => {
  const formats = {
    "table dim(n) for n in 1..2": {
      Text: "value │",
      JSON: '"rows":[[1,1],[2,2]]',
      CSV: "n,value\n1,1\n",
      Markdown: "| value |",
      LaTeX: "\\begin{tabular}",
      "b-file": "1 1\n2 2\n",
    },
    "graph dim(2)": { SVG: "<svg", TikZ: "\\begin{tikzpicture}", DOT: "digraph" },
  };
  for (const [command, files] of Object.entries(formats)) {
    await (await visitor.ask(command)).getByText("Download").click();
    for (const [format, text] of Object.entries(files))
      expect((await visitor.saved(visitor.button(format))).text).toContain(text);
  }
});

test("the prompt has history and completion, and takes declarations over several lines", async ({ visitor, page }) => {
  await visitor.prompt.pressSequentially("game one(n) {\nmove -> one(n - 1) }\n");
  await expect(await visitor.ask("one(7)")).toContainText("one(7) has value 1");
  await visitor.prompt.pressSequentially("half typed");
  await visitor.prompt.press("ArrowUp");
  await expect(visitor.prompt).toHaveText("one(7)");
  await visitor.prompt.press("ArrowDown");
  await expect(visitor.prompt).toHaveText("half typed");
  await visitor.prompt.fill("");
  await visitor.prompt.pressSequentially("strat");
  await expect(page.getByRole("option")).toContainText(["strategy"]);
  await page.waitForTimeout(200);
  await visitor.prompt.press("Tab");
  await expect(visitor.prompt).toHaveText("strategy");
});

test("long work shows progress and can be stopped, while the page goes on", async ({ visitor, page }) => {
  await visitor.ask("let kept = 6 * 7");
  await visitor.begin("grundy(cram(8, 9))");
  await expect(page.locator(".busy")).toContainText(/s · .*positions · \d+ MB/);
  await visitor.write("game g(n) { move -> h(n) }");
  await expect(page.locator(".editor-status")).toContainText("h is not defined");
  await visitor.write("game g(n) { move -> g(n - 1) }");
  await visitor.button("Stop").click();
  await expect(visitor.last).toContainText("Stopped.");
  await expect(await visitor.ask("kept + grundy(g(1))")).toContainText("43");
  await visitor.begin("sum(1 for n in 1..1e18)");
  await page.keyboard.press("Escape");
  await expect(visitor.last).toContainText("Stopped.");
  await visitor.begin("sum(1 for n in 1..1e18)");
  await visitor.button("Clear").click();
  await expect(await visitor.ask("dim(16)")).toContainText("has value 5");
});

test("a timeout keeps the rows that were finished", async ({ visitor }) => {
  await visitor.ask("set timeout 0.3");
  const answer = await visitor.ask("table sum(1 for k in 1..n) for n in [77, 1e18]");
  await expect(answer.getByRole("cell")).toHaveText(["77", "77"]);
  await expect(answer).toContainText("no answer within 0.3 s");
});
