// Errors and warnings as elements.

import { button, element, withCode } from "../dom";
import type { Label, Problem } from "../solver/replies";

/** What the library calls a command that was typed. */
const TYPED = "input";

export function problemElement(
  { kind, message, labels, notes, help }: Problem,
  reveal: (label: Label) => void,
): HTMLElement {
  const place = (label: Label): HTMLElement => {
    const where =
      label.file !== TYPED && button(`${label.file}, line ${label.from.line}`, () => reveal(label), { class: "link" });
    return element(
      "p",
      { class: "place" },
      where,
      where && ": ",
      element("code", {}, label.quote),
      label.text && ` ${label.text}`,
    );
  };
  return element(
    "div",
    { class: `problem ${kind}` },
    element("p", { class: "message" }, kind === "warning" && "Warning: ", ...withCode(message)),
    ...labels.filter((label) => label.file !== TYPED || label.text || !message.includes(label.quote)).map(place),
    ...notes.map((note) => element("p", {}, ...withCode(note))),
    help && element("p", { class: "repair" }, ...withCode(help)),
  );
}
