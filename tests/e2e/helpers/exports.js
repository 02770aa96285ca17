// Other tools' exports, and importing them.

import fs from "node:fs";
import path from "node:path";
import { crc32, deflateRawSync } from "node:zlib";

import { jsonLines } from "./openapi.js";

/** A file or folder in exports/. */
export const sample = (name) => path.resolve(import.meta.dirname, "../exports", name);

/** Writes a file outside the vault, and gives its path. */
export function scratch(home, name, content) {
  const file = path.join(home.folder, "scratch", name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
  return file;
}

/** A folder's files by name, each with `prefix` before it. */
export function filesIn(folder, prefix = "") {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => path.extname(name));
  return Object.fromEntries(names.map((name) => [prefix + name, fs.readFileSync(path.join(folder, name))]));
}

/** Little-endian numbers, each given as `[bytes, value]`. */
function numbers(...fields) {
  return Buffer.concat(fields.map(([bytes, value]) => Buffer.from(new Uint32Array([value]).buffer, 0, bytes)));
}

/** A zip archive of files by name. A file is its content, or `{content, size, mode}` to claim a size or be a link. */
export function zip(files) {
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const [name, file] of Object.entries(files)) {
    const [path, content] = [Buffer.from(name), Buffer.from(file.content ?? file)];
    const packed = deflateRawSync(content);
    const [utf8, deflated, newYear2025, unix] = [0x800, 8, 0x5a21_0000, 0x314];
    const sizes = numbers([4, crc32(content)], [4, packed.length], [4, file.size ?? content.length], [4, path.length]);
    const shared = Buffer.concat([numbers([2, 20], [2, utf8], [2, deflated], [4, newYear2025]), sizes]);
    const place = numbers([2, 0], [4, 0], [2, 0], [2, file.mode ?? 0o100644], [4, offset]);
    directory.push(numbers([4, 0x02014b50], [2, unix]), shared, place, path);
    entries.push(Buffer.concat([numbers([4, 0x04034b50]), shared, path, packed]));
    offset += entries.at(-1).length;
  }
  const [listing, count] = [Buffer.concat(directory), [2, entries.length]];
  const end = numbers([4, 0x06054b50], [4, 0], count, count, [4, listing.length], [4, offset], [2, 0]);
  return Buffer.concat([...entries, listing, end]);
}

export const importing = async (home, ...args) => JSON.parse(await home.ok("import", ...args, "--json"));

export const counts = ({ added, present, skipped }) => [added, present, skipped];

/** Every memory, in order of its text. */
export async function exported(home) {
  const memories = jsonLines((await home.owner.send("GET", "/v1/export")).text);
  const key = ({ content, id }) => `${content}\0${id}`;
  return memories.sort((one, other) => (key(one) < key(other) ? -1 : 1));
}

/** A conversation of ChatGPT's export on that day of January 2026, with what it wrote to its memory and the user said. */
export function chatGptChat(day, saved, said = []) {
  const messages = [...said.map((text) => ["user", "all", text]), ...saved.map((text) => ["assistant", "bio", text])];
  const create_time = Date.UTC(2026, 0, day) / 1000;
  const nodes = messages.map(([role, recipient, text], at) => [
    `n${at}`,
    { parent: `n${at - 1}`, message: { author: { role }, recipient, create_time, content: { parts: [text] } } },
  ]);
  return { id: `c${day}`, create_time, current_node: nodes.at(-1)[0], mapping: Object.fromEntries(nodes) };
}
