// The thread that runs the library. Its first message is the compiled module, and each later one a request.

import { decode, initSync, Workbench } from "../../generated/grundy_page";
import type { Progress, Requests, WorkerMessage } from "./replies";

const MILLISECONDS_PER_REPORT = 150;
/** No allocation of a 32-bit program can be larger. */
const MOST_MEMORY = 2 ** 31;

let memory: WebAssembly.Memory | undefined;
let workbench: Workbench;
let panic = "";
let winner = "";
let reported = 0;

function send(message: WorkerMessage): void {
  self.postMessage(message);
}

function memoryInUse(): number {
  return memory?.buffer.byteLength ?? 0;
}

/** Half of the device's memory. A phone would rather end the whole page than refuse an allocation. */
function memoryToBeHad(): number {
  const isPhone = /Mobi|iPad/.test(navigator.userAgent);
  const gigabytes = (navigator as { deviceMemory?: number }).deviceMemory ?? (isPhone ? 1 : 4);
  return Math.min(MOST_MEMORY, gigabytes * 2 ** 29);
}

Object.assign(self, {
  grundyHost: {
    memoryInUse,
    progress(positions: number): void {
      if (performance.now() - reported < MILLISECONDS_PER_REPORT) return;
      reported = performance.now();
      const progress: Progress = { positions, bytes: memoryInUse(), winner };
      send({ kind: "progress", progress });
    },
    announce: (sentence: string) => (winner = sentence),
    panicked: (message: string) => (panic = message),
  },
});

const handlers: { [K in keyof Requests]: (...args: Parameters<Requests[K]>) => string } = {
  open(names, texts) {
    workbench?.free();
    workbench = new Workbench(names, texts, memoryToBeHad());
    return JSON.stringify({ problems: [] });
  },
  decode,
  load: (name) => workbench.load(name),
  vocabulary: () => workbench.vocabulary(),
  run: (command, id) => workbench.run(command, id),
  download: (id, format) => workbench.download(id, format),
  test: (name, update) => workbench.test(name, update),
  play: (action) => workbench.play(action),
};

function causeOf(error: unknown): "memory" | "stack" | "fault" {
  if (/call stack|too much recursion/i.test(String(error))) return "stack";
  const isTrap = error instanceof WebAssembly.RuntimeError;
  if (isTrap && /out of bounds/.test(error.message)) return "stack";
  return (isTrap && !panic) || error instanceof RangeError ? "memory" : "fault";
}

self.addEventListener("message", ({ data }: MessageEvent<WebAssembly.Module | [keyof Requests, ...unknown[]]>) => {
  try {
    if (data instanceof WebAssembly.Module && !Array.isArray(data)) {
      memory = initSync({ module: data }).memory;
      return;
    }
    const [name, ...args] = data as [keyof Requests, ...unknown[]];
    winner = "";
    send({ kind: "reply", text: (handlers[name] as (...args: unknown[]) => string)(...args) });
  } catch (error) {
    send({ kind: "trap", cause: causeOf(error), detail: panic || String(error) });
  }
});
