import config from "../playwright.config";
import { expect, test } from "./visitor";

// A browser that has only 128 MB to give.
const launch = config.use?.launchOptions;
test.use({ launchOptions: { ...launch, args: [...(launch?.args ?? []), "--js-flags=--wasm-max-mem-pages=2048"] } });

const HOARD = "let hoard = [[k] * 100_000 for k in 1..100_000]";

test("running out of memory is a message, whether the limit or the browser says so", async ({ visitor }) => {
  await visitor.ask("let kept = 16");
  await expect(await visitor.ask(HOARD)).toContainText("the browser has no more memory");
  await visitor.ask("set max-memory 50M");
  await expect(await visitor.ask(HOARD)).toContainText("needs more than 50M of memory");
  await expect(await visitor.ask("dim(kept)")).toContainText("has value 5");
});

test("long games and deep recursion need no stack, and deep nesting is at worst a message", async ({ visitor }) => {
  await visitor.write(`fn depth(n) = if n == 0 then 0 else 1 + depth(n - 1)
    game long(n, seen: {int}) { move if n > 0 -> long(n - 1, seen | {n % 3}) }`);
  for (const [question, answer] of Object.entries({
    "depth(50_000)": "50000",
    "grundy(long(50_001, {}))": "1",
    "wins(long(60_000, {}))": "false",
  })) {
    await expect((await visitor.ask(question)).locator("pre")).toHaveText(answer);
  }
  for (const depth of [100, 1500, 30_000]) {
    await expect(await visitor.ask(`${"(1 + ".repeat(depth)}0${")".repeat(depth)}`)).toContainText(
      depth === 100 ? "100" : /^1500|deep/,
    );
  }
  await expect(await visitor.ask("dim(16)")).toContainText("has value 5");
});
