import { expect, test, type Visitor } from "./visitor";

/** Games with no `show` clause and no label, so that only what a move changes can match it to a click. */
const BARE = `
game two(a, b) { move for k in 1..a -> two(a - k, b)  move for k in 1..min(a, b) -> two(a - k, b - k) }
game row(n) { move for k in 1..2, i in 0..n - k -> row(i) + row(n - k - i) }
game part(n) { move for i in 1..n - 1 -> part(i) + part(n - i) }
game most(n, limit) { move for k in 1..min(n, limit) -> most(n - k, 2 * k) }
game piles(heaps: [nat]) { move for i in indices(heaps), k in 1..heaps[i] -> piles(sort(put(heaps, i, heaps[i] - k))) }
game tiles(free: board) { move for c in free, d in [(0, 1), (1, 0)] if c + d in free -> tiles(free - {c, c + d}) }
game nodes(g: graph) { move for v in vertices(g) -> nodes(g - (neighbors(g, v) | {v})) }
game stair(h: [nat]) { move for i in 1..len(h) - 1, k in 1..h[i] -> stair(put(put(h, i, h[i] - k), i - 1, h[i - 1] + k)) }
game arc(g: graph) { move for (a, b) in edges(g) -> arc(g - {a, b}) }
game walk(g: graph, at) { move for v in neighbors(g, at) -> walk(g - {at}, v) }
game ends(s: str) { move if len(s) > 0 -> ends(s[1..])  move if len(s) > 0 -> ends(s[..<len(s) - 1]) }
game snip(g: graph) { move for e in edges(g) -> snip(component(cut(g, e), 0)) }`;

async function firstMove(visitor: Visitor, position: string, spots: string[]): Promise<string> {
  const game = await visitor.ask(`play ${position}`);
  for (const spot of spots) await game.locator(`[data-spot="${spot}"]`).dispatchEvent("click", {}, { timeout: 5000 });
  return (await game.locator(".history li").first().textContent({ timeout: 5000 })) ?? "";
}

/** Each case is a position, the spots to click, and some text of the move that they must make. */
async function expectFirstMoves(visitor: Visitor, cases: [string, string[], string][]): Promise<void> {
  for (const [position, spots, move] of cases)
    expect.soft(await firstMove(visitor, position, spots), position).toContain(move);
}

test("a click is matched to a move by what it changes", async ({ visitor }) => {
  await visitor.write(BARE);
  await visitor.ask("set opponent human");
  const cases: [string, string[], string][] = [
    ["nim(3, 4)", ["1:0,1"], "heap 2: take 3"],
    ["misere(nim(3, 4))", ["1:0,3"], "heap 2: take 1"],
    ["two(4, 5)", ["0:0,2"], "two(2, 5)"],
    ["two(4, 5)", ["0:1,3"], "two(2, 3)"],
    ["wythoff(4, 6)", ["0:0,3", "0:1,5", "0:1,5"], "take 1 from both"],
    ["row(6)", ["0:0,1", "0:0,2"], "row(1) + row(3)"],
    ["part(5)", ["0:0,2"], "part(2) + part(3)"],
    ["most(9, 3)", ["0:0,7"], "most(7, 4)"],
    ["piles([2, 4, 5])", ["0:2,1"], "piles([1, 2, 4])"],
    ["tiles(rect(2, 3))", ["0:0,1", "0:1,1"], 'tiles(cells("#.#|#.#"))'],
    ["chomp(3, 4)", ["0:1,2"], "bite at (1, 2)"],
    ["knight(4, 4)", ["0:2,5"], "to (2, 5)"],
    ["buttons(3, 4)", ["0:0,0"], "press (0, 0)"],
    ['turtles("RBR")', ["0:0,2", "0:0,1"], "turn 3 and 2"],
    ["nodes(path_graph(4))", ["0:1"], "nodes(graph([3], []))"],
    ["stair([1, 2, 2])", ["0:1,1"], "stair([2, 1, 2])"],
    ["arc(path_graph(5))", ["0:1~2"], "arc(graph([0, 3, 4], [(3, 4)]))"],
    ["walk(cycle_graph(5), 0)", ["0:4"], "]), 4)"],
    ['ends("AAB")', ["0:0,0"], 'ends("AB")'],
    ["dawson(7)", ["0:0,1"], "mark cell 2"],
    ["treblecross(7)", ["0:0,3"], "mark cell 4"],
    ["fibonacci_nim(6)", ["0:0,5"], "take 1"],
    ["notakto(2)", ["1:1,1"], "mark (1, 1)"],
    ["welter(1, 3, 6)", ["0:0,5"], "welter({1, 3, 5})"],
    ["euclid(25, 7)", ["0:0,11"], "take 2 × 7"],
    ["snip(path_graph(4))", ["0:1~2"], "snip(graph([(0, 1)]))"],
  ];
  await expectFirstMoves(visitor, cases);
});

test("in a partizan game a click is a move of the player whose turn it is", async ({ visitor }) => {
  await visitor.ask("set opponent human");
  const cases: [string, string[], string][] = [
    ["domineering(2, 3)", ["0:0,1"], "cover (0, 1) and (1, 1)"],
    ["right_first(domineering(2, 3))", ["0:0,0"], "cover (0, 0) and (0, 1)"],
    ["col(path_graph(4))", ["0:1"], "colour 1"],
    ["snort(cycle_graph(5))", ["0:3"], "colour 3"],
    ['hackenbush_stalk("BRB")', ["0:2~3"], "cut (2, 3)"],
    ['toads_and_frogs("T.T.F")', ["0:0,2"], "toad from 2"],
    ["clobber(2, 2)", ["0:0,0", "0:0,1"], "(0, 0) takes (0, 1)"],
    ['amazons("L..R")', ["0:0,0", "0:0,2", "0:0,1"], "(0, 0) to (0, 2), burn (0, 1)"],
    ["cutcake(2, 4)", ["0:1,2"], "cut after column 2"],
    ['toppling_dominoes("LRRL")', ["0:0,0"], "topple 0 to the left"],
    ["partizan_subtraction(6, {1, 3}, {2})", ["0:0,3"], "take 3"],
    ["domineering(2, 1) + heap(3)", ["1:0,1"], "take 2"],
  ];
  await expectFirstMoves(visitor, cases);
  await expect((await visitor.ask("thermograph domineering(2, 10)")).locator("img")).toBeVisible();
});

test("any other game has a list of moves", async ({ visitor }) => {
  const game = await visitor.ask("play traffic(B)");
  await game.getByRole("button", { name: "drive to F" }).click();
  await expect(game.locator(".history")).toContainText("Machine: drive to");
});

test("a lost game has its lesson, and hints then win it", async ({ visitor }) => {
  const game = await visitor.ask("play bachet(7, 3)");
  await visitor.button("stone 7").click();
  await expect(game.locator(".history")).toContainText("Machine: take 2");
  await visitor.button("Undo").click();
  await visitor.button("stone 6").click();
  await expect(game.locator(".history")).toContainText("Machine: take 1");
  await visitor.button("stone 4").click();
  await expect(game).toContainText("The machine wins.");
  await expect(game.locator(".lesson")).toContainText(
    /Your 1st move lost the game.*take 2.*This would have won:take 3/,
  );
  await visitor.button("Back to the mistake").click();
  for (let turn = 0; turn < 2; turn++) {
    await visitor.button("Hint").click();
    await expect(game).toContainText("This move wins");
    await game.locator(".guide button").click();
    await expect(game.locator(".history")).toContainText(turn === 0 ? "Machine" : "bachet(0, 3)");
  }
  await expect(game).toContainText("You win.");
});

test("the machine may start and err, and a hint reaches past the moves on offer", async ({ visitor }) => {
  await visitor.ask("set mistakes 100");
  const game = await visitor.ask("play heap(2)");
  await game.getByLabel("Who starts").selectOption("The machine starts");
  await expect(game.locator(".history")).toContainText("Machine: take 1");
  const huge = await visitor.ask("play nim(1e18, 3)");
  await visitor.button("Hint").click();
  await expect(huge.locator(".guide")).toContainText("take 999999999999999997");
});

test("a game is picked and played by keyboard alone", async ({ visitor, page }) => {
  const tabTo = async (name: string, key: string): Promise<void> => {
    for (let presses = 0; presses < 60; presses++) {
      await page.keyboard.press(key);
      if (
        await page.evaluate(
          (wanted) => [document.activeElement?.textContent, document.activeElement?.ariaLabel].includes(wanted),
          name,
        )
      )
        return;
    }
    throw new Error(`${name} cannot be reached`);
  };
  // The way there leads through the editor, which must not trap the focus.
  await tabTo("Games", "Shift+Tab");
  await page.keyboard.press("Enter");
  await page.keyboard.type("chomp");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(visitor.last).toContainText("Your move");
  await tabTo("square (0, 1)", "Tab");
  for (const key of ["ArrowRight", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(visitor.last.locator(".history")).toContainText(/You: bite at \(1, 2\).*Machine/);
  await expect(page.locator(":focus")).toHaveAttribute("data-spot");
});

test.describe("on a phone, in the dark", () => {
  test.use({ viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true, colorScheme: "dark" });

  test("nothing is wider than the screen, and a tap plays", async ({ visitor, page }) => {
    const overflow = (): Promise<number> => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    expect(await page.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor)).toBe(
      "rgb(21, 25, 30)",
    );
    await visitor.ask("table wythoff(a, b) for a in 0..30, b in 0..30");
    await visitor.ask("graph chomp(2, 3)");
    await visitor.pick("nim");
    await visitor.last.locator('[data-spot="0:0,1"]').tap();
    await expect(visitor.last).toContainText("You: heap 1: take 2");
    expect(await overflow()).toBe(0);
    await visitor.button("Rules").tap();
    await expect(visitor.editor).toBeVisible();
    expect(await overflow()).toBe(0);
  });
});
