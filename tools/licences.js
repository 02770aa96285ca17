// licences.js FOLDER LIBRARY...: copies the licences of these libraries of the toolchain, and of all that is compiled
// into the program, and lists them. It fails if one cannot be found.

import fs from "node:fs";
import path from "node:path";

const [folder, ...libraries] = process.argv.slice(2);
const root = path.dirname(import.meta.dirname);
const toolchain = process.env.MEMOOR_TOOLCHAIN;
const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), "utf8"));

const headersOnly = ["cli11", "libboost-headers", "nlohmann_json", "tomlplusplus"];
const buildsTheWebApp = "vite";

const installed = fs
  .readdirSync(path.join(toolchain, "conda-meta"))
  .filter((file) => file.endsWith(".json"))
  .map((file) => readJson(toolchain, "conda-meta", file));

function ownerOf(library) {
  const file = path.relative(fs.realpathSync(toolchain), fs.realpathSync(path.join(toolchain, "lib", library)));
  const owner = installed.find(({ files }) => files.includes(file));
  if (!owner) throw new Error(`No package of the toolchain has ${library}.`);
  return owner;
}

const ownTexts = (one) => path.join(one.extracted_package_dir, "info/licenses");

function textsOf(one) {
  if (one.license === "blessing") return []; // SQLite is in the public domain.
  if (!one.license.endsWith("GCC-exception-3.1")) return [ownTexts(one)];
  // GCC's packages carry the exception without the licence that it is an exception to.
  const linker = installed.find(({ name }) => name.startsWith("ld_impl"));
  return [path.join(toolchain, "share/licenses/gcc-libs"), path.join(ownTexts(linker), "COPYING3")];
}

const licenceIn = (module) =>
  path.join(module, fs.readdirSync(module).find((file) => /^licen[cs]e/i.test(file)) ?? "LICENSE");

const native = [...new Set([...libraries.map(ownerOf), ...installed.filter(({ name }) => headersOnly.includes(name))])];
const web = Object.keys(readJson(root, "package.json").dependencies).filter((name) => name !== buildsTheWebApp);
const parts = [
  ...native.map((one) => ({ ...one, from: `conda-forge, build ${one.build}`, texts: textsOf(one) })),
  ...web.map((name) => ({
    ...readJson(root, "node_modules", name, "package.json"),
    from: "npm",
    texts: [licenceIn(path.join(root, "node_modules", name))],
  })),
].sort((one, other) => one.name.localeCompare(other.name));

for (const { name, texts } of parts) {
  for (const text of texts) {
    if (!fs.existsSync(text)) {
      throw new Error(`The licence of ${name} is not at ${text}. Delete ${toolchain}, and it is installed again.`);
    }
    const target = path.join(folder, name, fs.statSync(text).isFile() ? path.basename(text) : "");
    fs.cpSync(text, target, { recursive: true, dereference: true });
  }
}

const rows = parts.map(({ name, version, license, from }) => `| ${name} | ${version} | ${license} | ${from} |`);
fs.writeFileSync(
  path.join(folder, "README.md"),
  `# Other people's work in this archive

Each folder here has a package's licence. Its recipe on conda-forge, or its page on npm, leads to its source. The
libraries in \`lib/\` are stripped and have their built-in paths changed, and you may replace them with builds of your own.

| Package | Version | Licence | From |
| --- | --- | --- | --- |
${rows.join("\n")}
`,
);
