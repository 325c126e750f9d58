// Times the page beside the program, in one run. It needs `cargo build --release` and `web/build`.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test, type Page } from "@playwright/test";
import { PAGE, Visitor } from "../tests/visitor";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));
const NINE =
  "squares 1000000\ncoprime 8000\nunequal 100000\nwythoff 1000\nknight 10000\ndoubling 1500\nbar 11\ndominoes 7\nring 5000000";

/** Each workload's name and size. Those of a trial are listed by its baseline. */
function workloads(file: string): string[][] {
  let listed = NINE;
  if (file !== "workloads") {
    const baseline = join(mkdtempSync(join(tmpdir(), "grundy-")), file);
    execFileSync("rustc", ["--edition", "2021", `benches/baseline/${file}.rs`, "-o", baseline], { cwd: ROOT });
    listed = execFileSync(baseline).toString();
  }
  return listed
    .trim()
    .split("\n")
    .map((line) => line.split(" "));
}

/** Notes in `answeredAt` when an answer last came, and in `askedAt` when Enter was last pressed. */
async function keepTimes(page: Page): Promise<void> {
  await page.addInitScript(() => {
    addEventListener("keydown", () => Object.assign(window, { askedAt: performance.now(), answeredAt: 0 }), true);
    new MutationObserver(() => {
      const isNew = !Reflect.get(window, "answeredAt") && document.querySelector(".entry:last-child .downloads");
      if (isNew) Object.assign(window, { answeredAt: performance.now() });
    }).observe(document, { childList: true, subtree: true });
  });
}

function seconds(page: Page, name: "askedAt" | "answeredAt"): Promise<number> {
  return page.evaluate((key) => Number(Reflect.get(window, key)) / 1000, name);
}

test("the first answer", async ({ browser }) => {
  const times = [];
  for (let run = 0; run < 11; run++) {
    const page = await browser.newPage();
    await keepTimes(page);
    await page.goto(PAGE);
    await page.locator(".entry:last-child .downloads").waitFor();
    times.push(await seconds(page, "answeredAt"));
    await page.close();
  }
  times.sort((a, b) => a - b);
  console.log(
    `The example's answers: median ${times[5]?.toFixed(2)} s after opening, worst ${times[10]?.toFixed(2)} s`,
  );
});

test("the workloads", async ({ browser }) => {
  const ratios: [string, number][] = [];
  console.log("| Workload | `--no-native` s | Page s | Time |\n|---|--:|--:|--:|");
  for (const file of (process.env.FILES ?? "workloads field first_trial second_trial").split(" ")) {
    for (const [name = "", size] of workloads(file)) {
      const question = `run_${name}(${size})`;
      const started = performance.now();
      const flags = ["--no-native", "--threads", "1", "-f", `benches/${file}.game`];
      const expected = execFileSync("target/release/grundy", [...flags, question], { cwd: ROOT })
        .toString()
        .trim();
      const native = (performance.now() - started) / 1000;

      // Each gets a new page, so none gains from code that an earlier one has made the browser optimise.
      const page = await browser.newPage();
      await keepTimes(page);
      const visitor = new Visitor(page);
      await visitor.visit();
      await visitor.load(`${file}.game`, readFileSync(join(ROOT, `benches/${file}.game`)));
      await page.waitForTimeout(700);
      await visitor.begin(question);
      await page.locator(".entry:last-child :is(.downloads, .problem)").waitFor({ timeout: 0 });
      await expect.soft(visitor.last.locator(".answer > :first-child")).toHaveText(expected, { timeout: 100 });
      const time = (await seconds(page, "answeredAt")) - (await seconds(page, "askedAt"));
      await page.close();
      ratios.push([name, time / native]);
      console.log(`| ${name} ${size} | ${native.toFixed(2)} | ${time.toFixed(2)} | ${(time / native).toFixed(2)}× |`);
    }
  }
  const mean = Math.exp(ratios.reduce((sum, [, ratio]) => sum + Math.log(ratio), 0) / ratios.length);
  const slowest = ratios.toSorted((a, b) => b[1] - a[1]).filter(([, ratio], index) => index === 0 || ratio > 2.5);
  console.log(
    `Over ${ratios.length} workloads: geometric mean ${mean.toFixed(2)}×; worst ${slowest.map(([name, ratio]) => `${name} ${ratio.toFixed(1)}×`).join(", ")}`,
  );
});
