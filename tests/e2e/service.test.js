// `memoor service`, with scripts in place of systemctl and launchctl, and shell completion in real shells.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Home, isLinux } from "./helpers/home.js";
import { isInstalled, run, withPrograms } from "./helpers/program.js";

/** A user whose service manager notes what it is asked, and fails while there is a file `broken`. */
function userOf(home) {
  const folder = path.join(home.folder, "the user");
  const manager = 'echo "$@" >>"$HOME/asked"; test ! -e "$HOME/broken"';
  const programs = withPrograms(home, path.join(folder, "bin"), { systemctl: manager, launchctl: manager });
  const env = { ...programs, HOME: folder, XDG_CONFIG_HOME: "", XDG_CACHE_HOME: "/a cache" };
  const read = (file) => fs.readFileSync(path.join(folder, file), "utf8");
  return { folder, env, read, memoor: (...args) => run("memoor", args, { env }) };
}

const needsSystemd = { skip: !isLinux && "systemd is the default only on Linux" };
const unit = ".config/systemd/user/memoor.service";
const odd = '我的 "50%" $HOME <&> \\';

test("a systemd service is installed, replaced and removed", needsSystemd, async (t) => {
  const home = new Home(t);
  const { folder, read, memoor } = userOf(home);
  const { stdout: preview } = await memoor("service", "install", "--dry-run");
  assert.deepEqual(fs.readdirSync(folder), ["bin"]);
  assert.match((await memoor("service", "install")).stderr, /will not see MEMOOR_EMBEDDING_MODEL.*config\.toml/);
  assert.equal(read(unit), preview);
  assert.equal(read("asked"), "--user daemon-reload\n--user enable memoor.service\n--user restart memoor.service\n");
  assert.ok(preview.includes(`ExecStart=:"${folder}/bin/memoor" "serve" "--home" "${home.folder}"\n`));
  assert.ok(preview.includes('Environment="XDG_CACHE_HOME=/a cache"\n'));

  await memoor("service", "install", "--vault", `/${odd}`);
  assert.ok(read(unit).includes('"--vault" "/我的 \\"50%%\\" $HOME <&> \\\\"\n'));
  if (isInstalled("systemd-analyze")) {
    assert.equal((await run("systemd-analyze", ["verify", path.join(folder, unit)])).stderr, "");
  }
  await memoor("service", "uninstall");
  assert.ok(read("asked").endsWith("--user disable --now memoor.service\n"));
  assert.match((await memoor("service", "uninstall")).stdout, /No service/);
});

test("a launchd agent is a property list that gives back the same words", async (t) => {
  const home = new Home(t);
  const { folder, read, memoor } = userOf(home);
  await memoor("service", "install", "--manager", "launchd", "--vault", `/${odd}`);
  const file = path.join(folder, "Library/LaunchAgents/memoor.plist");
  assert.equal(read("asked"), `bootstrap gui/${process.getuid()} ${file}\n`);
  if (!isInstalled("python3")) return t.skip("reading it needs Python");
  const script = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
  assert.partialDeepStrictEqual(JSON.parse((await run("python3", ["-c", script, file])).stdout), {
    ProgramArguments: [`${folder}/bin/memoor`, "serve", "--home", home.folder, "--vault", `/${odd}`],
    EnvironmentVariables: { XDG_CACHE_HOME: "/a cache", TZ: "UTC" },
  });
});

test("an install that cannot work says why, and leaves things as they were", needsSystemd, async (t) => {
  const home = await Home.serving(t);
  const { folder, read, memoor } = userOf(home);
  await assert.rejects(memoor("service", "install"), /already running/);
  await home.stop();
  await assert.rejects(memoor("service", "install", "--vault", "/a\nExecStartPre=b"), /line break/);
  fs.writeFileSync(path.join(folder, "broken"), "");
  await assert.rejects(memoor("service", "install"), /daemon-reload` failed.*\n.*wsl\.conf/);
  assert.ok(!fs.existsSync(path.join(folder, unit)));
  fs.writeFileSync(path.join(folder, unit), "Mine.");
  for (const verb of ["install", "uninstall"]) await assert.rejects(memoor("service", verb), /not Memoor's own/);
  assert.equal(read(unit), "Mine.");
});

// Each prints what the shell would offer for the words in its first argument.
const shells = {
  bash: `source <(memoor completion bash); IFS=' ' read -ra COMP_WORDS <<<"$0"; [[ $0 != *' ' ]] || COMP_WORDS+=('')
    COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _memoor; printf '%s\\n' "\${COMPREPLY[@]}"`,
  zsh: `compdef() { :; }; _describe() { print -l -- \${(P)2}; }; _files() { :; }; source <(memoor completion zsh)
    words=("\${(@s/ /)0}"); CURRENT=$#words; _memoor`,
  fish: "memoor completion fish | source; complete --do-complete $argv[1]",
};

for (const [shell, script] of Object.entries(shells)) {
  test(`${shell} completes commands and options`, { skip: !isInstalled(shell) }, async (t) => {
    const home = new Home(t);
    const { env } = userOf(home);
    assert.match(await home.ok("complete", "--", ""), /^serve\t/m);
    const cwd = fs.mkdtempSync(path.join(home.folder, "empty"));
    for (const [line, offered] of [
      ["memoor doc", ["doctor"]],
      ["memoor service ", ["install", "uninstall"]],
      ["memoor --home add client ro", ["rotate"]],
      ["memoor client add app --ro", ["--role"]],
      ["memoor add service --dry", ["--dry-run"]],
      ["memoor own", []],
      ["memoor --home ", []],
    ]) {
      const { stdout } = await run(shell, ["-c", script, line], { env: { ...env, XDG_CACHE_HOME: "" }, cwd });
      assert.deepEqual(stdout.match(/^[\w-]+/gm) ?? [], offered, line);
    }
  });
}
