// build.ts FOLDER: builds the extension into that folder, ready to be loaded unpacked.

import fs from "node:fs";
import path from "node:path";
import { build } from "vite";

import manifest from "./manifest.json" with { type: "json" };

const root = import.meta.dirname;
const outDir = path.resolve(process.argv[2] ?? "");
if (!process.argv[2]) throw new Error("Name the folder to build the extension in.");

// The code is not minified, so that users can read what they give their token to.
const bundle = (input: string[], format: "es" | "iife") =>
  build({
    root,
    configFile: false,
    logLevel: "warn",
    build: {
      outDir,
      emptyOutDir: false,
      minify: false,
      modulePreload: false,
      rolldownOptions: {
        input: input.map((file) => path.join(root, file)),
        output: { format, entryFileNames: "[name].js", chunkFileNames: "shared.js", assetFileNames: "[name][extname]" },
      },
    },
  });

await bundle(["options.html", "src/worker.ts"], "es");
// A script that is put into a page cannot be a module.
await bundle(["src/page/page.ts"], "iife");

const version = /^project\(memoor VERSION (\S+)/m.exec(fs.readFileSync(`${root}/../CMakeLists.txt`, "utf8"))?.[1];
fs.writeFileSync(`${outDir}/manifest.json`, JSON.stringify({ ...manifest, version }, null, 2));
fs.copyFileSync(`${root}/../web/public/icon.png`, `${outDir}/icon.png`);
