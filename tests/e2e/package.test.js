// The archive, as `./dev install` leaves it for a user.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Home, isLinux, long } from "./helpers/home.js";
import { run } from "./helpers/program.js";

const skip = (!long || process.env.MEMOOR_TEST_SANITIZED) && "only in a long run of the release build";

test("an installed Memoor can be moved, and works with nothing from the checkout or toolchain", { skip }, async (t) => {
  const home = new Home(t);
  const [first, prefix] = [path.join(home.folder, "first"), path.join(home.folder, "我的 programs")];
  await run(path.join(import.meta.dirname, "../../dev"), ["install", first]);
  fs.renameSync(first, prefix);
  const program = path.join(prefix, "bin/memoor");
  const { HOME, XDG_CACHE_HOME } = process.env;
  const env = { HOME, XDG_CACHE_HOME, MEMOOR_HOME: home.folder, PATH: "/nowhere" };
  const memoor = async (...args) => (await run(program, args, { env })).stdout;

  if (isLinux) {
    const { stdout: loaded } = await run(program, [], { env: { LD_TRACE_LOADED_OBJECTS: "1" } });
    for (const [, library, file] of loaded.matchAll(/(\S+) => (.*)/g)) {
      assert.ok(file.startsWith(prefix) || /^lib(c|m|dl|rt|pthread|resolv|util)\.so/.test(library), file);
    }
  } else {
    const { stderr: loaded } = await run(program, ["--version"], { env: { DYLD_PRINT_LIBRARIES: "1" } });
    assert.ok(loaded.includes(prefix) && !loaded.includes(process.env.MEMOOR_TOOLCHAIN), loaded);
  }
  const top = path.join(prefix, "lib/memoor");
  for (const file of fs.globSync("{bin,lib}/*", { cwd: top })) {
    assert.ok(!fs.readFileSync(path.join(top, file)).includes(process.env.MEMOOR_TOOLCHAIN), file);
  }
  assert.ok(fs.existsSync(path.join(top, "share/licenses/libgit2/COPYING")));
  assert.ok(fs.existsSync(path.join(top, "share/licenses/libboost/LICENSE_1_0.txt")));
  assert.ok(fs.existsSync(path.join(top, "share/extension/manifest.json")));
  assert.ok(fs.existsSync(path.join(prefix, "share/zsh/site-functions/_memoor")));

  await memoor("add", "所有组件必须带类型注释。");
  assert.match(await memoor("search", "What are the rules for components?"), /类型注释/);
  assert.match(await memoor("doctor"), /^ok +trial .*meaning/m);
});
