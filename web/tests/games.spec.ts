// The proof that the answers are right with 32-bit pointers.

import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "./visitor";

const ROOT = new URL("../../", import.meta.url);

function gameFiles(folder: string): string[] {
  return readdirSync(new URL(folder, ROOT)).filter((name) => name.endsWith(".game"));
}

for (const folder of ["games/paper/", "games/classics/", "games/partizan/"]) {
  test(`each game in ${folder} can be picked, answers its suggestions and passes its tests`, async ({
    visitor,
    page,
  }) => {
    test.setTimeout(400_000);
    for (const file of gameFiles(folder)) {
      await visitor.button("Clear").click();
      await visitor.pick(file.replace(".game", "").replaceAll("_", " "));
      await expect(page.locator(".entry"), file).toHaveCount(1);
      for (const chip of (await page.locator(".suggestions button").all()).slice(1, -1)) await chip.click();
      await visitor.settled();
      await expect(page.locator(".problem"), file).toHaveCount(0);
      await expect(await visitor.runTests(), file).toContainText(/[1-9]\d* passed, 0 failed(, \d+ slow skipped)?$/);
      await visitor.button(`Close ${file}`).click();
    }
  });
}

test("states and values that need more than 32 bits are not cut short", async ({ visitor }) => {
  const cases = ["kayles", "linear-clobber", "misere", "partizan", "put-or-take", "tower-of-hanoi", "wythoff"].map(
    (name) => `tests/cases/${name}.game`,
  );
  for (const path of ["tests/wasm/wide.game", ...cases]) {
    await visitor.load(
      path.replace(/.*\//, ""),
      readFileSync(new URL(path, ROOT), "utf8").replace(/^snapshot.*/gm, ""),
    );
    await expect(await visitor.runTests(), path).toContainText(/[1-9]\d* passed, 0 failed(, \d+ slow skipped)?$/);
  }
  for (const command of ["[1, 2, 3][2 ** 32]", '"abc"[2 ** 32 + 1]']) {
    await expect((await visitor.ask(command)).locator(".problem.runtime")).not.toContainText("grundy itself");
  }
  for (const command of [
    "[0] * (2 ** 32 + 1)",
    '"ab" * 2 ** 32',
    "parts((2 ** 32 + 1) * heap(1))",
    "set(0..2 ** 32)",
  ]) {
    await expect((await visitor.ask(command)).locator(".problem.limit")).not.toContainText("browser");
  }
  await expect(await visitor.ask("strategy kayles(10 ** 18)")).toContainText("winning move");
});
