// Handing work to others, and the banner over a lesson that has come from someone else.

import { choose, dialog } from "./dialogs";
import { button, element, saveAs } from "./dom";
import { linkTo, OWN_WORK, pageWith } from "./work/lesson";
import { EXAMPLE } from "./work/shipped";
import { isRules, isSnapshot, OWN_SPACE, Workspace } from "./work/workspace";

/** Mail and chat programs may cut a longer link. */
const LONG_LINK = 8_000;

export async function shareLink(workspace: Workspace, questions: string[]): Promise<void> {
  const lesson = workspace.lesson(questions);
  const link = await linkTo({ ...lesson, files: lesson.files.filter(([name]) => !isSnapshot(name)) });
  await dialog("Share a link", () => {
    const field = element("input", { value: link, readonly: true, "aria-label": "Link" });
    const copy = button(
      "Copy",
      async () => {
        field.select();
        copy.textContent = await navigator.clipboard.writeText(link).then(
          () => "Copied",
          () => "Press Ctrl-C",
        );
      },
      { class: "primary", autofocus: true },
    );
    return [
      element("p", {}, "The link holds your open files and your last question. Nothing is sent to a server."),
      element("div", { class: "actions" }, field, copy),
      location.protocol === "file:" &&
        element(
          "p",
          { class: "caveat" },
          "This page is a file on your disk, so the link works only here. To pass your work on, save a lesson.",
        ),
      link.length > LONG_LINK &&
        element(
          "p",
          { class: "caveat" },
          "The link is long, and may be cut on its way. Close the files that it does not need, or save a lesson.",
        ),
    ];
  });
}

export function saveLesson(workspace: Workspace, questions: string[]): void {
  const stem = workspace.rulesName()?.replace(/\.game$/i, "") ?? "grundy";
  saveAs(`${stem}-lesson.html`, pageWith(workspace.lesson(questions)));
}

/**
 * Adds the files and questions of a lesson to the visitor's own. Rules that have the name of another text get a new
 * name. Data cannot, since the rules find it by its name.
 */
async function copyToOwnWork(lesson: Workspace): Promise<void> {
  const own = new Workspace(OWN_SPACE);
  await own.restore(EXAMPLE);
  const { files } = lesson.lesson([]);
  const differs = ([name, text]: [string, string]): boolean => ![undefined, text].includes(own.text(name));
  const clashes = files
    .filter(differs)
    .map(([name]) => name)
    .filter((name) => !isRules(name) && !isSnapshot(name));
  if (clashes.length > 0) {
    const text = `Your own work has another ${clashes.join(" and ")}, and these rules need theirs.`;
    if ((await choose("Replace your data?", text, ["Cancel", "Replace mine"])) !== "Replace mine") return;
  }
  for (const [wanted, text] of files) {
    const name = differs([wanted, text]) && !clashes.includes(wanted) ? own.freeName(wanted) : wanted;
    own.write(name, text);
    if (!isSnapshot(name)) own.show(name);
  }
  own.setQuestions([...own.questions, ...lesson.questions]);
  await own.stored();
  location.hash = OWN_WORK;
}

async function startOver(lesson: Workspace): Promise<void> {
  if (
    (await choose("Start over?", "Your changes to this lesson will be dropped.", ["Cancel", "Start over"])) !==
    "Start over"
  )
    return;
  await lesson.erase();
  location.reload();
}

export function lessonBanner(lesson: Workspace): HTMLElement {
  return element(
    "aside",
    { class: "banner" },
    element("span", {}, "This was shared with you. What you change here is kept apart from your own work."),
    button("Start over", () => startOver(lesson), { class: "link" }),
    button("Copy to my work", () => copyToOwnWork(lesson), { class: "link" }),
    element("a", { href: OWN_WORK }, "Go to my work"),
  );
}
