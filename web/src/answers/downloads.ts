// The buttons that save an answer in each of its formats.

import { button, element, fill, saveAs } from "../dom";
import { problem } from "../solver/replies";
import type { Solver } from "../solver/solver";
import { whileBusy } from "./busy";

/** The name that each format is shown by, and the extension of its files. */
const FORMATS: Record<string, [string, string]> = {
  text: ["Text", "txt"],
  json: ["JSON", "json"],
  csv: ["CSV", "csv"],
  markdown: ["Markdown", "md"],
  latex: ["LaTeX", "tex"],
  bfile: ["b-file", "b"],
  dot: ["DOT", "dot"],
  svg: ["SVG", "svg"],
  tikz: ["TikZ", "tikz"],
};

/** For the answer to a `command`, which the `solver` has just given this `id`. */
export function downloads(solver: Solver, command: string, id: number, formats: string[]): HTMLElement {
  const generation = solver.generation;
  const said = element("p", { role: "status" });
  const stem = (command.match(/[A-Za-z_]\w+/g) ?? ["answer"]).slice(0, 2).join("-");
  const gone = problem(
    "usage",
    "This answer is no longer held, as the rules have changed or work was stopped. Ask it again.",
  );
  const offer = (format: string): HTMLElement => {
    const [name, extension] = FORMATS[format] ?? [format, format];
    return button(name, async () => {
      const reply = await whileBusy(said, (watch) =>
        solver.inSession(
          async (thread) =>
            generation === solver.generation ? thread.call("download", id, format) : { problems: [gone] },
          watch,
        ),
      );
      if ("text" in reply && reply.text !== undefined) saveAs(`${stem}.${extension}`, reply.text);
      fill(said, "remark" in reply && reply.remark, ...reply.problems.map(({ message }) => message));
    });
  };
  return element(
    "details",
    { class: "downloads" },
    element("summary", {}, "Download"),
    element("div", { class: "actions" }, ...formats.map(offer)),
    said,
  );
}
