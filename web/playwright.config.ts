import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

/** The machine's own Chromium if it has one, and otherwise Playwright's. */
function chromium(): string | undefined {
  return (
    process.env.CHROMIUM ??
    (execSync("command -v chromium chromium-browser || true").toString().split("\n")[0] || undefined)
  );
}

export default defineConfig({
  timeout: 90_000,
  expect: { timeout: 20_000 },
  workers: 1,
  reporter: "list",
  use: {
    viewport: { width: 1280, height: 800 },
    launchOptions: {
      executablePath: chromium(),
      args: ["--disable-background-networking", "--disable-component-update"],
    },
  },
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "bench", testDir: "bench", timeout: 0 },
  ],
});
