// Opens the visitor's work or a lesson, and puts the parts of the page together.

import { fingerprint, givenLesson } from "./work/lesson";
import "./style/base.css";
import "./style/layout.css";
import "./style/editor.css";
import "./style/answers.css";
import "./style/play.css";
import { Transcript } from "./answers/transcript";
import { tell } from "./dialogs";
import { button, element, fill, shape } from "./dom";
import { Assistant } from "./editor/assistant";
import { Prompt } from "./editor/prompt";
import { RulesEditor } from "./editor/rules-editor";
import { Files } from "./files";
import { lessonBanner, saveLesson, shareLink } from "./sharing";
import { Checker } from "./solver/checker";
import { Solver } from "./solver/solver";
import { solverModule } from "./solver/thread";
import { EXAMPLE, suggestions } from "./work/shipped";
import { OWN_SPACE, Workspace } from "./work/workspace";

const MOST_SUGGESTIONS = 8;

function logo(): HTMLElement {
  const stones = [
    [4, 12],
    [12, 12],
    [8, 5],
  ].map(([cx, cy]) => shape("circle", { cx, cy, r: 3.6 }));
  return element("h1", {}, shape("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, ...stones), "grundy");
}

/** Files that are dropped anywhere are opened. The browser would otherwise leave the page for them. */
function acceptDrops(files: Files): void {
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  const drop = (event: DragEvent): void => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    event.stopPropagation();
    void files.open([...(event.dataTransfer?.files ?? [])]);
  };
  addEventListener("drop", drop, { capture: true });
}

async function openWorkspace(notices: HTMLElement): Promise<Workspace> {
  const lesson = await givenLesson().catch(
    (error: Error) => void tell("This link or lesson cannot be opened", error.message),
  );
  const workspace = new Workspace(lesson ? `lesson-${fingerprint(lesson)}` : OWN_SPACE);
  const warning = element("aside", { class: "banner warning", role: "alert" });
  workspace.onStorageFailed = (reason) => {
    warning.textContent = `This browser is not keeping your work, so save your files before you leave. (${reason})`;
    notices.append(warning);
  };
  if (lesson) notices.append(lessonBanner(workspace));
  await workspace.restore(lesson ?? EXAMPLE);
  return workspace;
}

async function start(): Promise<void> {
  // Compiling takes longest, so it starts first. A failure is reported by the first question.
  solverModule().catch(() => {});
  const notices = element("div");
  const workspace = await openWorkspace(notices);
  const checker = new Checker(() => workspace.sources());
  const assistant = new Assistant(checker);
  const editor = new RulesEditor(workspace, checker, assistant);
  const prompt = new Prompt(workspace, assistant);
  const files = new Files(workspace, checker);
  const panes = element("main", { "data-pane": "answers" });
  const switches = (["rules", "answers"] as const).map((pane) =>
    button(pane === "rules" ? "Rules" : "Ask and play", () => showPane(pane), { "data-pane": pane }),
  );
  const transcript = new Transcript(new Solver(() => workspace.sources()), workspace, {
    reveal(label) {
      showPane("rules");
      editor.reveal(label);
    },
    edit(command) {
      prompt.set(command);
      prompt.view.focus();
    },
    learn: (words) => assistant.learnFromPrompt(words),
  });
  const chips = element("div", { class: "suggestions", role: "group", "aria-label": "Questions to try" });

  /** A narrow screen has room for one pane at a time. */
  function showPane(pane: "rules" | "answers"): void {
    panes.dataset.pane = pane;
    if (pane === "rules") files.showTabs();
    for (const one of switches) one.setAttribute("aria-pressed", String(one.dataset.pane === pane));
  }

  function ask(command: string): void {
    showPane("answers");
    void transcript.ask(command);
  }

  function suggested(): string[] {
    return suggestions(workspace.text(workspace.rulesName() ?? "") ?? "").slice(0, MOST_SUGGESTIONS);
  }

  function showSuggestions(): void {
    fill(chips, ...[...suggested(), "help"].map((question) => button(question, () => ask(question))));
  }

  async function pickGame(): Promise<void> {
    const first = (await files.pickShipped()) && suggested()[0];
    if (first) ask(first);
  }

  function runTests(): void {
    const name = workspace.rulesName();
    showPane("answers");
    if (name) void transcript.runTests(name);
  }

  workspace.onFilesChanged = () => {
    files.showTabs();
    editor.follow();
    showSuggestions();
  };
  editor.onEdit = () => {
    showSuggestions();
    transcript.outdate();
  };
  editor.onRun = () => {
    showPane("answers");
    transcript.askAgain();
  };
  prompt.onAsk = ask;

  const menu = element(
    "nav",
    { class: "actions", "aria-label": "Main" },
    button("Games", pickGame, { class: "primary" }),
    button("Open", () => files.pickFromDisk()),
    button("Save", () => files.save()),
    button("Share", () => shareLink(workspace, transcript.lastQuestion())),
    button("Save lesson", () => saveLesson(workspace, transcript.allQuestions()), {
      title: "One HTML file with these rules and questions, which works offline",
    }),
  );
  const editorActions = element(
    "div",
    { class: "actions pane-foot" },
    button("Ask again", editor.onRun, { title: "Ctrl-Enter" }),
    button("Run tests", runTests),
  );
  const promptLine = element(
    "div",
    { class: "prompt" },
    prompt.view.dom,
    button("Ask", () => prompt.submit(), { class: "primary" }),
    button("Clear", () => transcript.clear(), { class: "quiet", title: "Remove all questions and answers" }),
  );
  panes.append(
    element(
      "section",
      { class: "pane rules", "aria-label": "Rules" },
      files.tabs,
      editor.view.dom,
      editor.status,
      editorActions,
    ),
    element(
      "section",
      { class: "pane answers", "aria-label": "Questions" },
      transcript.element,
      element("div", { class: "pane-foot" }, chips, promptLine),
    ),
  );
  const tagline = element("p", { class: "tagline" }, "Write a game's rules. Ask who wins, and why.");
  document.body.prepend(
    element("header", { class: "masthead" }, logo(), tagline, menu),
    notices,
    element("div", { class: "switches" }, ...switches),
    panes,
  );
  showPane("answers");
  workspace.onFilesChanged();
  acceptDrops(files);
  addEventListener("hashchange", () => location.reload());
  if (matchMedia("(pointer: fine)").matches) prompt.view.focus();

  const restored = transcript.restore();
  assistant.learn(await checker.words());
  await restored;
}

void start();
