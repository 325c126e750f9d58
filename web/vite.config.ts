import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";

/** A page that is opened from disk may fetch nothing, so the WebAssembly is a string in the script. */
function packedSolver(): Plugin {
  const id = "virtual:packed-solver";
  return {
    name: "packed-solver",
    resolveId: (source) => (source === id ? `\0${id}` : null),
    load(source) {
      if (source !== `\0${id}`) return null;
      const bytes = readFileSync(new URL("generated/grundy_page_bg.wasm", import.meta.url));
      return `export default "${gzipSync(bytes, { level: 9 }).toString("base64")}";`;
    },
  };
}

/** The browser itself then holds the page to loading nothing from elsewhere. The dev server needs more. */
function contentPolicy(): Plugin {
  const content = [
    "default-src 'none'",
    "script-src 'unsafe-inline' 'wasm-unsafe-eval'",
    "style-src 'unsafe-inline'",
    "img-src data: blob:",
    "worker-src blob:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  return {
    name: "content-policy",
    apply: "build",
    transformIndexHtml: (html) =>
      html.replace("<title>", `<meta http-equiv="Content-Security-Policy" content="${content}" />\n    <title>`),
  };
}

/** The page is passed on by itself, so it holds the notices of the packages in it. A site serves it as the index. */
function finishedPage(): Plugin {
  const inDist = (name: string): URL => new URL(`dist/${name}`, import.meta.url);
  return {
    name: "finished-page",
    apply: "build",
    writeBundle() {
      const notices = readFileSync(inDist("licences.md"), "utf8").replaceAll("</", "< /");
      const html = readFileSync(inDist("index.html"), "utf8");
      const end = html.lastIndexOf("</body>");
      const page = `${html.slice(0, end)}<script type="text/plain" id="licences">\n${notices}</script>${html.slice(end)}`;
      for (const name of ["index.html", "grundy.html"]) writeFileSync(inDist(name), page);
      rmSync(inDist("licences.md"));
    },
  };
}

export default defineConfig({
  plugins: [packedSolver(), contentPolicy(), viteSingleFile(), finishedPage()],
  build: { license: { fileName: "licences.md" }, modulePreload: false },
  server: { fs: { allow: [".."] } },
});
