// Files and questions that are handed to someone else, in a link or in a copy of the page.
//
// Both forms are kept by users, so a later page must go on reading version 1.

import { fromBase64, toBase64 } from "./base64";

export interface Lesson {
  version: 1;
  /** Each file's name and text. The last `.game` file is the one that is shown. */
  files: [string, string][];
  questions: string[];
}

const LINK_PREFIX = "#lesson=";
/** A short link can unpack to far more than any lesson holds. */
const MOST_LINK_BYTES = 16 << 20;
const MOST_FILES = 200;
const MOST_QUESTIONS = 500;

/** The page as it has arrived, before anything is added to it. */
const pristine = document.documentElement.cloneNode(true) as HTMLElement;

function isTexts(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

/** Throws an error for the user if `text` is no lesson. */
function parse(text: string): Lesson {
  const { version, files, questions } = JSON.parse(text) as Record<string, unknown>;
  if (typeof version === "number" && version > 1) throw new Error("It was made by a newer grundy.");
  const areFiles = Array.isArray(files) && files.every((file) => isTexts(file) && file.length === 2);
  if (version !== 1 || !areFiles || !isTexts(questions)) throw new SyntaxError();
  if (files.length > MOST_FILES || questions.length > MOST_QUESTIONS) throw new Error("It is too large.");
  return { version, files: files as [string, string][], questions };
}

async function unpacked(packed: string): Promise<string> {
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MOST_LINK_BYTES) controller.error(new RangeError());
      else controller.enqueue(chunk);
    },
  });
  const stream = new Blob([fromBase64(packed)]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream.pipeThrough(bounded)).text();
}

/** The lesson in the address or else in this copy of the page, if there is one. It rejects with a sentence for the user. */
export async function givenLesson(): Promise<Lesson | undefined> {
  const embedded = document.getElementById("lesson")?.textContent;
  try {
    if (location.hash.startsWith(LINK_PREFIX)) return parse(await unpacked(location.hash.slice(LINK_PREFIX.length)));
    return embedded && location.hash !== OWN_WORK ? parse(embedded) : undefined;
  } catch (error) {
    throw error instanceof Error && error.name === "Error"
      ? error
      : new Error("It is damaged, or was cut short on its way.");
  }
}

/** The address of the visitor's own work, which is needed in a page that has a lesson in it. */
export const OWN_WORK = "#mine";

export async function linkTo(lesson: Lesson): Promise<string> {
  const stream = new Blob([JSON.stringify(lesson)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  return location.href.split("#")[0] + LINK_PREFIX + toBase64(bytes);
}

/** The whole page with the `lesson` in it. */
export function pageWith(lesson: Lesson): string {
  const page = pristine.cloneNode(true) as HTMLElement;
  // With no `<`, no text of the lesson can end its element.
  page.querySelector("#lesson")?.replaceChildren(JSON.stringify(lesson).replaceAll("<", "\\u003c"));
  return `<!doctype html>\n${page.outerHTML}`;
}

/** A short name for the `lesson`, under which changes to it are kept: its length, and the FNV-1a hash of its text. */
export function fingerprint(lesson: Lesson): string {
  const text = JSON.stringify(lesson);
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return `${text.length}-${(hash >>> 0).toString(36)}`;
}
