import { writeFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { deflateSync } from "node:zlib";
import { expect, PAGE, test, Visitor } from "./visitor";

const MARKUP = "</script><img src=x onerror=alert(1)><!-- $& <b>bold</b>";

/** A link as version 1 has it. Links that people have kept must go on opening. */
function linkOf(files: [string, string][], questions: string[], version = 1): string {
  return `${PAGE}#lesson=${deflateSync(JSON.stringify({ version, files, questions })).toString("base64url")}`;
}

test("a link holds the rules and the question, and leaves the visitor's own work alone", async ({ visitor, page }) => {
  await visitor.write("game stones(n) { move for k in 1..6 -> stones(n - k) }");
  await visitor.ask("let size = 12");
  await visitor.ask("stones(size)");
  const link = await visitor.link();
  await visitor.write("# My own work");

  await page.goto(link);
  await expect(page.locator(".banner")).toContainText("shared with you");
  await expect(visitor.last).toContainText("stones(12) has value 5");
  await visitor.write("# Changed in the lesson");
  await page.reload();
  await expect(visitor.editor).toHaveText("# Changed in the lesson");
  await page.getByRole("link", { name: "Go to my work" }).click();
  await expect(visitor.editor).toHaveText("# My own work");

  await page.goto(link);
  await visitor.button("Start over").click();
  await page.getByRole("dialog").getByRole("button", { name: "Start over" }).click();
  await expect(visitor.editor).toContainText("for k in 1..6");
  await visitor.button("Copy to my work").click();
  await expect(page.locator(".tab > :first-child")).toHaveText(["stones-2.game", "stones.game"]);
});

test("a link runs under a time limit that it cannot lift", async ({ visitor }) => {
  await visitor.page.goto(linkOf([], ["set timeout off", "sum(1 for n in 1..1e18)", "dim(16)"]));
  await expect(visitor.last).toContainText("opening may take 10 s");
  await visitor.last.getByRole("button", { name: "Ask again" }).click();
  await expect(visitor.last).toContainText("has value 5");
});

test("a link that is damaged, too large or too new says so", async ({ visitor, page }) => {
  const whole = linkOf([["a.game", "const A = 1"]], ["A"]);
  const links = {
    [whole.slice(0, -9)]: "cut short",
    [linkOf([], [], 2)]: "newer grundy",
    [linkOf([["a", " ".repeat(2e7)]], [])]: "damaged",
  };
  for (const [link, words] of Object.entries(links)) {
    await page.goto(link);
    await expect(page.getByRole("dialog")).toContainText(words);
    await expect(visitor.editor).toContainText("game stones");
  }
});

test("text from a link is never markup", async ({ visitor, page }) => {
  const rules = `## ${MARKUP}\ngame g(n) { move "${MARKUP}" -> g(n - 1)  show "${MARKUP}" }\n# Try: ${MARKUP}`;
  const questions = [
    `# ${MARKUP}`,
    "moves g(1)",
    "help g",
    `table "${MARKUP}" for n in 1..2`,
    "graph g(1)",
    MARKUP,
    "play g(2)",
  ];
  await page.goto(linkOf([[`${MARKUP.replaceAll("/", "")}.game`, rules]], questions));
  await expect(visitor.last.locator(".move")).toContainText(MARKUP);
  await expect(page.locator("img[src]")).toHaveCount(1);
  await expect(page.locator("body b", { hasText: "bold" })).toHaveCount(0);
});

test("a lesson is one file that works offline in another browser", async ({ visitor, browser }, info) => {
  await visitor.write(`# ${MARKUP}\ngame pair(n) { move for k in 1..2 -> pair(n - k) }`);
  await visitor.button("Clear").click();
  await visitor.ask("# Can you beat the machine?");
  await visitor.ask("play pair(2)");
  const { name, text } = await visitor.saved(visitor.button("Save lesson"));
  await writeFile(info.outputPath(name), text);

  const pupil = new Visitor(await (await browser.newContext({ offline: true })).newPage());
  await pupil.visit(pathToFileURL(info.outputPath(name)).href);
  await expect(pupil.editor).toContainText(MARKUP);
  await expect(pupil.page.locator(".note")).toContainText("Can you beat the machine?");
  await pupil.button("stone 1").click();
  await expect(pupil.last).toContainText("You win.");
  await pupil.page.context().close();
});

test("a lesson has all of a long transcript, and each of its games can be played", async ({ visitor, page }) => {
  const questions = ["play heap(1)", "play heap(2)", ...Array.from({ length: 40 }, (_, index) => `${index}`)];
  await page.goto(linkOf([], questions));
  await expect(visitor.last).toContainText("39Download");
  await visitor.button("Play").click();
  await page.locator(".entry").first().getByRole("button", { name: "stone 1" }).click();
  await expect(page.locator(".entry").first()).toContainText("You win.");
  await visitor.ask("40");
  expect((await visitor.saved(visitor.button("Save lesson"))).text).toContain(JSON.stringify([...questions, "40"]));
});

test("a copied lesson does not take the visitor's data for its own", async ({ visitor, page }) => {
  await visitor.load("d.json", "[5]");
  await page.goto(
    linkOf(
      [
        ["d.json", "[1]"],
        ["a.game", 'data D: [int] = "d.json"'],
      ],
      ["D"],
    ),
  );
  await visitor.button("Copy to my work").click();
  await visitor.button("Replace mine").click();
  await expect(page.locator(".banner")).toHaveCount(0);
  await expect(visitor.last.locator("pre")).toHaveText("[1]");
});
