// The games that ship with grundy, and the example that a first visit opens.

import example from "./stones.game?raw";
import type { Lesson } from "./lesson";

const games = import.meta.glob<string>("../../../games/*/*.game", { query: "?raw", import: "default", eager: true });
const snapshots = import.meta.glob<string>("../../../games/*/snapshots/*.snap", {
  query: "?raw",
  import: "default",
  eager: true,
});

export interface ShippedGame {
  file: string;
  title: string;
  about: string;
  text: string;
  snapshots: string | undefined;
}

/** The questions that a file suggests, in comments that start with `Try:`. */
export function suggestions(text: string): string[] {
  return Array.from(text.matchAll(/^#\s*Try:(.+)$/gm), ([, question = ""]) => question.trim());
}

/** The first sentences of the help text of the game that a file is named after, or else its first comment. */
function about(name: string, text: string): string {
  const help =
    new RegExp(`((?:^##.*\n)+)(?:game|sum) ${name}\\b`, "m").exec(text)?.[1] ?? /^#.*/m.exec(text)?.[0] ?? "";
  return help
    .replace(/^## Vietnamese.*/m, "")
    .replace(/^#+|`/gm, "")
    .replace(/\s+/g, " ")
    .trim();
}

export const SHIPPED: ShippedGame[] = Object.entries(games)
  .map(([path, text]) => {
    const file = path.slice(path.lastIndexOf("/") + 1);
    const name = file.replace(".game", "");
    const snapshotPath = path.replace(file, `snapshots/${name}.snap`);
    return {
      file,
      title: name.replaceAll("_", " "),
      about: about(name, text),
      text,
      snapshots: snapshots[snapshotPath],
    };
  })
  .sort((a, b) => a.file.localeCompare(b.file));

export const EXAMPLE: Lesson = {
  version: 1,
  files: [["stones.game", example]],
  questions: ["strategy stones(10)", "table stones(n) for n in 0..19"],
};
