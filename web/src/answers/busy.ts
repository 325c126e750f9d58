// The line that shows how long work is getting on, with the button that stops it.

import { button, element } from "../dom";
import type { Progress } from "../solver/replies";
import { STOPPED, type Watch } from "../solver/solver";

const MILLISECONDS_PER_TICK = 200;

/** Does `work` with such a line at the end of `parent`. It is also stopped by Escape, and by a `limit`. */
export async function whileBusy<T>(
  parent: HTMLElement,
  work: (watch: Watch) => Promise<T>,
  limit?: AbortSignal,
): Promise<T> {
  const controller = new AbortController();
  const started = performance.now();
  const text = element("span", {}, "Working…");
  const stop = (): void => controller.abort(STOPPED);
  const line = element(
    "div",
    { class: "busy" },
    element("span", { class: "spinner" }),
    text,
    button("Stop", stop, { "aria-keyshortcuts": "Escape" }),
  );
  let latest: Progress | undefined;
  const tick = setInterval(() => {
    // Nobody could stop work whose line has been removed.
    if (!line.isConnected) stop();
    const facts = [`${((performance.now() - started) / 1000).toFixed(1)} s`];
    if (latest?.positions) facts.push(`${latest.positions.toLocaleString("en")} positions`);
    if (latest) facts.push(`${Math.round(latest.bytes / 2 ** 20)} MB`);
    text.textContent = [facts.join(" · "), latest?.winner && `${latest.winner}; the value is still being sought`]
      .filter(Boolean)
      .join(". ");
  }, MILLISECONDS_PER_TICK);
  const onKey = (event: KeyboardEvent): void => {
    if (event.key === "Escape" && !event.defaultPrevented && !document.querySelector("dialog")) stop();
  };
  document.addEventListener("keydown", onKey);
  parent.append(line);
  try {
    const signal = limit ? AbortSignal.any([controller.signal, limit]) : controller.signal;
    return await work({ signal, onProgress: (progress) => (latest = progress) });
  } finally {
    clearInterval(tick);
    document.removeEventListener("keydown", onKey);
    line.remove();
  }
}
