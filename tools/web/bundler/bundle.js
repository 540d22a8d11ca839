// Usage: node tools/web/bundler/bundle.js FOLDER
// Replaces FOLDER with index.html and assets/NAME-HASH.ext, which the binary embeds.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { readExamples } from "./examples.js";
import { readLicenses } from "./licenses.js";

const source = fileURLToPath(new URL("..", import.meta.url));
const target = resolve(process.argv[2]);

const { metafile, outputFiles } = await build({
  absWorkingDir: source,
  // The server finds the last two by their names, for the pages of forms and chats.
  entryPoints: [
    "src/main.tsx",
    "src/styles/app.css",
    "src/visitor/visitor.ts",
    "src/visitor/visitor.css",
  ],
  outdir: join(target, "assets"),
  entryNames: "[name]-[hash]",
  chunkNames: "[name]-[hash]",
  publicPath: "/assets",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
  loader: { ".woff2": "file" },
  define: { EXAMPLES: JSON.stringify(readExamples(source)) },
  legalComments: "none",
  metafile: true,
  write: false,
  logLevel: "warning",
});

const assets = new Map(outputFiles.map((file) => [basename(file.path), file.contents]));

function addAsset(name, extension, contents) {
  const hash = createHash("sha256").update(contents).digest("hex").slice(0, 8);
  assets.set(`${name}-${hash}.${extension}`, contents);
  return `/assets/${name}-${hash}.${extension}`;
}

function urlOf(entryPoint) {
  const [path] = Object.entries(metafile.outputs).find(([, out]) => out.entryPoint === entryPoint);
  return `/assets/${basename(path)}`;
}

const urls = {
  script: urlOf("src/main.tsx"),
  style: urlOf("src/styles/app.css"),
  icon: addAsset("icon", "svg", readFileSync(join(source, "src/icon.svg"))),
  licenses: addAsset("licenses", "txt", readLicenses(source, Object.keys(metafile.inputs))),
};
const page = readFileSync(join(source, "src/index.html"), "utf8");

rmSync(target, { recursive: true, force: true });
mkdirSync(join(target, "assets"), { recursive: true });
for (const [name, contents] of assets) writeFileSync(join(target, "assets", name), contents);
writeFileSync(
  join(target, "index.html"),
  page.replace(/\{(\w+)\}/g, (_, name) => urls[name]),
);
