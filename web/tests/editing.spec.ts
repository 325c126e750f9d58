import { expect, test, Visitor } from "./visitor";

test("the rules are coloured, completed and explained", async ({ visitor, page }) => {
  await expect(visitor.editor.locator(".is-keyword").first()).toHaveText("game");
  await visitor.editor.locator(".is-builtin", { hasText: "loses" }).hover();
  await expect(page.locator(".help")).toContainText("Whether the player to move loses.");
  await visitor.write("const D = ");
  await visitor.editor.pressSequentially("divis");
  await expect(page.getByRole("option").first()).toContainText("divisor");
});

test("an error is marked in its place, and no answer comes from rules that have one", async ({ visitor, page }) => {
  // The accents are apart from their letters, as some keyboards send them.
  await visitor.write('game dim(n) { move "lấy 🎲 viên" -> dym(n - 1) }'.normalize("NFD"));
  await expect(page.locator(".cm-lintRange-error")).toHaveText("dym");
  await expect(page.locator(".editor-status")).toContainText("did you mean dim?");
  const answer = await visitor.ask("dim(16)");
  await expect(answer).not.toContainText("has value");
  await answer.getByRole("button", { name: "stones.game, line 1" }).click();
  await page.keyboard.insertText("dim");
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(visitor.last).toContainText("dim(16) has value 0");
});

test("the tests of a file run, and its snapshots are kept", async ({ visitor }) => {
  const rules = (most: number): string =>
    `game g(n) { move for k in 1..${most} -> g(n - k) }\ncheck loses(g(3))\nsnapshot eval g(7)`;
  await visitor.write(rules(2));
  await expect(await visitor.runTests()).toContainText("1 passed, 1 failed");
  await visitor.button("Keep the answers").click();
  expect((await visitor.saved(visitor.button("Save stones.snap"))).text).toContain("> eval g(7)\nvalue 1");
  await expect(await visitor.runTests()).toContainText("2 passed, 0 failed");
  await visitor.write(rules(3));
  await expect(await visitor.runTests()).toContainText(
    /0 passed, 2 failed.*loses\(g\(3\)\) is false.*- value 1.*\+ value 3/s,
  );
});

test("files are opened as people save them, and saved again", async ({ visitor, page }) => {
  const rules =
    'data ROADS: [(int, int)] = "maps/roads.csv"\r\ngame go(v) { move "đi {b}" for (a, b) in ROADS if a == v -> go(b) }';
  await visitor.open({
    "go.game": Buffer.from(`\ufeff${rules}`, "utf16le"),
    "roads.csv": "\ufefffrom;to\r\n2;1\r\n1;0\r\n",
  });
  await expect(visitor.editor).toContainText("đi {b}");
  await expect(await visitor.ask("strategy go(1)")).toContainText("đi 0");
  expect(await visitor.saved(visitor.button("Save"))).toEqual({ name: "go.game", text: rules.replace("\r", "") });

  await visitor.open({ "old.game": Buffer.from("# café", "latin1") });
  await expect(page.getByRole("dialog")).toContainText("is not UTF-8: line 1");
  await page.keyboard.press("Escape");
  await visitor.open({ "go.game": "const OTHER = 1" });
  await visitor.button("Keep both").click();
  await expect(page.locator(".tab > :first-child")).toHaveText(["stones.game", "roads.csv", "go.game", "go-2.game"]);
});

test("work is there again after a reload", async ({ visitor, page }) => {
  await visitor.button("New file").click();
  await page.keyboard.press("Enter");
  await expect(visitor.editor).toContainText("game mine");
  await visitor.write("game mine(n) { move for k in 1..5 -> mine(n - k) }");
  await visitor.ask("let p = mine(11)");
  await visitor.ask("eval p");
  await visitor.button("Close stones.game").click();
  await visitor.button("Discard").click();
  await expect(page.locator(".tab")).toHaveCount(1);
  await page.reload();
  await expect(visitor.editor).toContainText("for k in 1..5");
  await expect(visitor.last).toContainText("mine(11) has value 5");
  await expect(page.locator(".tab")).toHaveCount(1);
  await visitor.prompt.press("ArrowUp");
  await expect(visitor.prompt).toHaveText("eval p");
});

test("a browser that keeps nothing says so, and works", async ({ visitor, page }) => {
  await page.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new Error("denied");
    };
  });
  await visitor.visit();
  await expect(page.getByRole("alert")).toContainText("not keeping your work");
  await expect(await visitor.ask("stones(7)")).toContainText("has value 0");
});

test("a definition that the new rules break is dropped with a warning", async ({ visitor }) => {
  await visitor.ask("fn dim(n) = stones(n)");
  await visitor.write("game other(n) { move -> other(n - 1) }");
  await expect(visitor.page.locator(".outdated")).toHaveCount(2);
  await expect(await visitor.ask("dim(16)")).toContainText("fn dim(n) = stones(n) no longer holds");
});

test("two tabs keep each other's files", async ({ visitor, context }) => {
  const second = new Visitor(await context.newPage());
  await second.visit();
  await visitor.write("# From the first tab");
  await expect(second.editor).toHaveText("# From the first tab");
  await second.load("second.game", "# From the second tab");
  await second.page.reload();
  await second.button("stones.game").click();
  await expect(second.editor).toHaveText("# From the first tab");
});
