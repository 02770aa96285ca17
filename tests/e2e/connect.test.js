// `memoor connect`. What it writes is read back with other people's parsers, and started as a client would.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import jsonc from "jsonc-parser";
import * as toml from "smol-toml";

import { Api, binary } from "./helpers/home.js";
import { Person } from "./helpers/person.js";

const settings = process.platform === "darwin" ? "Library/Application Support" : ".config";
const files = {
  "claude-desktop": [`${settings}/Claude/claude_desktop_config.json`, "mcpServers"],
  "claude-code": [".claude.json", "mcpServers"],
  codex: [".codex/config.toml", "mcp_servers"],
  cursor: [".cursor/mcp.json", "mcpServers"],
  vscode: [`${settings}/Code/User/mcp.json`, "servers"],
  "gemini-cli": [".gemini/settings.json", "mcpServers"],
  antigravity: [".gemini/config/mcp_config.json", "mcpServers"],
};

const parseToml = (text) => structuredClone(toml.parse(text.replace(/^\ufeff/, ""), { integersAsBigInt: "asNeeded" }));
const strictParser = (client) => (client === "codex" ? parseToml : JSON.parse);

function parseJsonc(text) {
  const errors = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const value = jsonc.parse(text.replace(/^\ufeff/, ""), errors, options);
  assert.deepEqual(errors, [], text);
  return value ?? {};
}

const modeOf = (file) => fs.statSync(file).mode & 0o777;
const clientsOf = async (person) => (await person.json(["client", "list"])).clients;
const statusWith = async (person, token) => (await new Api(person.home, token).send("GET", "/v1/status")).status;

async function served(t) {
  const person = new Person(t);
  await person.home.start();
  return person;
}

async function assertWritesAs(person, entry, client) {
  const { id } = await person.call(entry, "remember", { content: `${client} was here.` });
  assert.equal((await person.json(["show", id])).client, client);
}

/** Every character of the earlier text but blanks is still there, in order. */
function assertOnlyAdded(before, after) {
  let position = 0;
  for (const character of before.replace(/[ \t\r\n]/g, "")) {
    position = after.indexOf(character, position) + 1;
    assert.ok(position > 0, after);
  }
}

for (const [client, [file, key]] of Object.entries(files)) {
  test(`${client}: what is printed and what is written both start Memoor as that client`, async (t) => {
    const person = new Person(t);
    const { stdout, stderr } = await person.ok(["connect", client]);
    assert.ok(stderr.includes(person.path(file)), stderr);
    assert.deepEqual(fs.readdirSync(person.folder), []);
    const printed = strictParser(client)(stdout)[key].memoor;
    assert.equal(printed.type, ["claude-code", "vscode"].includes(client) ? "stdio" : undefined);
    await assertWritesAs(person, printed, client);

    const output = await person.ok(["connect", client, "--write", "--name", "second"]);
    assert.doesNotMatch(output.stdout + output.stderr, /mmr_/);
    assert.equal(modeOf(person.path(file)), 0o600);
    await assertWritesAs(person, strictParser(client)(person.read(file))[key].memoor, "second");
  });
}

test("the install links hold an entry that works, from a home with any name", async (t) => {
  const person = new Person(t);
  const home = person.path("记忆 >>>???");
  person.write(`${home}/config.toml`, '[embedding]\nmodel = "none"\n');
  person.home.env.MEMOOR_HOME = home;
  const payload = async (client, start, name) => {
    const link = (await person.ok(["connect", client])).stdout.trim();
    assert.ok(link.startsWith(start), link);
    return JSON.parse(atob(new URL(link).searchParams.get(name)));
  };
  const cherry = await payload("cherry-studio", "cherrystudio://mcp/install?", "servers");
  await assertWritesAs(person, cherry.mcpServers.memoor, "cherry-studio");
  const chatbox = await payload("Chatbox", "chatbox://mcp/install?", "server");
  assert.equal(chatbox.name, "memoor");
  await assertWritesAs(person, chatbox, "chatbox");
});

test("the entry names the program as it was run, and the vault or server that was named", async (t) => {
  const person = await served(t);
  fs.mkdirSync(person.path("bin"));
  fs.symlinkSync(binary, person.path("bin/memoor"));
  const env = { ...person.home.env, PATH: `/nowhere:${person.path("bin")}` };
  for (const program of ["memoor", "./bin/../bin/memoor"]) {
    const args = ["connect", "cursor", "--vault", "../vault"];
    const text = execFileSync(program, args, { env, cwd: person.folder, stdio: "pipe" });
    const { command, args: written } = JSON.parse(text).mcpServers.memoor;
    assert.equal(command, person.path("bin/memoor"));
    assert.deepEqual(written, ["mcp", "--home", person.home.folder, "--vault", person.home.vault]);
  }
  const asOwner = { env: { MEMOOR_TOKEN: person.home.owner.token } };
  const { stdout } = await person.ok(["connect", "vscode", "--url", person.home.url], asOwner);
  const entry = JSON.parse(stdout).servers.memoor;
  assert.deepEqual(entry.args, ["mcp", "--url", person.home.url]);
  await assertWritesAs(person, entry, "vscode");
});

test("a second run keeps a working token, and ends one in use only when told to", async (t) => {
  const person = await served(t);
  const [file] = files.cursor;
  const connect = (...args) => person.json(["connect", "cursor", ...args]);
  const inFile = () => JSON.parse(person.read(file)).mcpServers.memoor.env.MEMOOR_TOKEN;

  const looked = (await connect("--role", "add", "--scopes", "user")).client;
  const { client } = await connect("--write");
  assert.deepEqual([client.token_is, client.role, client.scopes], ["replaced", "add", ["user"]]);
  assert.deepEqual([await statusWith(person, looked.token), await statusWith(person, inFile())], [401, 200]);

  const first = inFile();
  assert.equal((await connect()).client.token, first);
  const again = await connect("--write", "--role", "read");
  assert.deepEqual([again.client.token_is, again.client.role, inFile()], ["kept", "read", first]);
  assert.deepEqual(fs.readdirSync(person.path(".cursor")), ["mcp.json"]);

  // Somebody else's token in the file is not this client's.
  person.write(file, person.read(file).replace(first, person.home.owner.token));
  await person.refused(["connect", "cursor", "--write"], /in use.*--rotate/s);
  assert.equal(await statusWith(person, first), 200);
  await connect("--write", "--rotate");
  assert.deepEqual([await statusWith(person, first), await statusWith(person, inFile())], [401, 200]);

  await person.ok(["client", "revoke", "cursor"]);
  assert.equal((await connect("--write")).client.token_is, "new");
  assert.equal(await statusWith(person, inFile()), 200);
  assert.equal((await connect("--write")).client.token_is, "kept");
  assert.equal(fs.readdirSync(person.path(".cursor")).length, 3);
});

const jsonFiles = {
  empty: "",
  "only a comment": "// nothing yet",
  "an empty object": "{}",
  "one line": '{"a":[1,{"mcpServers":0}],"mcpServers":{"x":{"command":"}"}}}',
  "null servers": '{"mcpServers": null}',
  "comments and trailing commas": `/* top */ {
    // "mcpServers": {},
    "mcpServers": {
        "x": { "url": "http://localhost/*y*/", }, // 最后
        /* "memoor": {} */
    },
}
// end`,
  "a comment on the last member": '{\n  "z": 1,\n  "a": 2 // why\n}\n',
  "a comment in empty servers": '{\n  "mcpServers": { // none\n  }\n}\n',
  "a mark, CRLF and tabs": '\ufeff{\r\n\t"主题": "暗",\r\n\t"mcpServers": {\r\n\t\t"x": {}\r\n\t}\r\n}\r\n',
  "values that do not survive a round trip": '{"n": 12345678901234567890.10e+2, "s": "\\ud83d \\u00e9\\/"}',
  "a repeated, escaped name": '{"mcpServers": {"x": {}}, "mcp\\u0053ervers": {"y": {}}}',
};

const tomlFiles = {
  empty: "",
  "no last line end": 'model = "o3" # mine',
  "other tables": '# top\n[mcp_servers.x]\ncommand = "x"\n\n[projects."/a b"]\nat = 2026-01-01\nf = nan\n[[list]]\n',
  "a mark and CRLF": '\ufeff# 配置\r\n[mcp_servers]\r\nx = { command = "x" }\r\n',
  "inline servers": 'mcp_servers = { "中" = { command = "x" } }\n[tui]\n',
  "dotted servers": 'mcp_servers.x.command = "x"\n',
  "a heading inside a string": 'note = """\n[mcp_servers.memoor]\ncommand = "no"\n"""\n',
};

for (const [client, samples, parse] of [
  ["cursor", jsonFiles, parseJsonc],
  ["codex", tomlFiles, parseToml],
]) {
  test(`${client}: --write adds its entry, disconnect removes it, and both keep all else`, async (t) => {
    const person = await served(t);
    const [, key] = files[client];
    for (const [name, before] of Object.entries(samples)) {
      await t.test(name, async () => {
        const file = `${name}/settings`;
        person.write(file, before);
        await person.ok(["connect", client, "--write", "--rotate", "--file", file]);
        const after = person.read(file);
        const { memoor } = parse(after)[key];
        assert.equal(await statusWith(person, memoor.env.MEMOOR_TOKEN), 200);
        const old = parse(before);
        assert.deepEqual(parse(after), { ...old, [key]: { ...old[key], memoor } });
        assertOnlyAdded(before.replace("null", ""), after);
        assert.equal(after.startsWith("\ufeff"), before.startsWith("\ufeff"));
        assert.doesNotMatch(after, before.includes("\r") ? /[^\r]\n/ : /\r/);
        if (before.includes("\t")) assert.doesNotMatch(after, /^\t* /m);

        await person.ok(["connect", client, "--write", "--file", file]);
        assert.equal(person.read(file), after);
        assert.deepEqual(fs.readdirSync(person.path(name)), ["settings", "settings.memoor-backup-1"]);
        assert.equal(person.read(`${file}.memoor-backup-1`), before);
        for (const one of [file, `${file}.memoor-backup-1`]) assert.equal(modeOf(person.path(one)), 0o600);

        if (name === "inline servers") return person.refused(["disconnect", client, "--file", file], /by hand/);
        await person.ok(["disconnect", client, "--file", file]);
        assert.equal(await statusWith(person, memoor.env.MEMOOR_TOKEN), 401);
        if (Object.keys(old[key] ?? {}).length > 0) assert.deepEqual(parse(person.read(file)), old);
        assert.doesNotMatch(person.read(file), /mmr_/);
        assert.equal(parse(person.read(file))[key]?.memoor, undefined);
      });
    }
  });
}

test("an earlier entry is brought up to date, and keeps what the user added to it", async (t) => {
  const person = await served(t);
  const entries = [
    '{"mcpServers": {"memoor": {"command": "old", // mine\n"timeout": 9, "env": {"A": "中"}}}}',
    '[mcp_servers.memoor] # mine\r\ncommand = """old"""\r\ntimeout = 9\r\nargs = [\r\n "x",\r\n]\r\n[mcp_servers.memoor.env]\r\nA = "中"',
    "[mcp_servers.memoor]\ntimeout = 9\nenv = { A = '中', MEMOOR_TOKEN = 'mmr_old' } # mine\n[other]\n",
    '[mcp_servers.memoor]\ntimeout = 9 # mine\nenv.A = "中"\n',
    '[mcp_servers.memoor.env]\nA = "中" # mine\n[mcp_servers."memoor"]\ntimeout = 9\n',
    '\ufeffmcp_servers = { memoor = { env = { A = "中" }, command = "旧", timeout = 9 } } # mine\n',
    'mcp_servers.memoor.timeout = 9 # mine\nmcp_servers.memoor.env.A = "中"\n',
  ];
  for (const before of entries) {
    const [client, parse] = before.startsWith("{") ? ["cursor", parseJsonc] : ["codex", parseToml];
    const [file, key] = files[client];
    person.write(file, before);
    await person.ok(["connect", client, "--write", "--rotate"]);
    const entry = parse(person.read(file))[key].memoor;
    const env = { A: "中", MEMOOR_TOKEN: entry.env.MEMOOR_TOKEN };
    assert.deepEqual(entry, { command: binary, args: ["mcp", "--home", person.home.folder], timeout: 9, env });
    assert.equal(await statusWith(person, env.MEMOOR_TOKEN), 200);
    assert.match(person.read(file), /mine/);
  }
});

test("a file that cannot be understood is left as it is, and no token is made", async (t) => {
  const person = await served(t);
  const faults = [
    ["cursor", '{\n  "a": 1\n  "b": 2\n}', /expected `,` or `}` on line 3/],
    ["cursor", '{"mcpServers": {', /not JSON/],
    ["cursor", "{} /* open", /not JSON/],
    ["cursor", '{"command": "C:\\Users\\me"}', /backslash/],
    ["cursor", "[]", /expected `{`/],
    ["cursor", '{"mcpServers": [{}]}', /`mcpServers` in it is not an object/],
    ["cursor", `{"a":${"[".repeat(100_000)}`, /nesting/],
    ["cursor", Buffer.from('\ufeff{"a": 1}', "utf16le"), /UTF-8/],
    ["cursor", '{"mcpServers": {"memoor": {"url": "http://localhost/mcp"}}}', /reached by a URL/],
    ["codex", 'a = 1\n[b\nc = "d"', /not TOML.*line 2/],
    ["codex", "mcp_servers = 3", /`mcp_servers` in it is not a table/],
    ["gemini-cli", '{"hooks": {"SessionStart": {}}}', /not a list/],
  ];
  for (const [client, text, cause] of faults) {
    const file = person.path(files[client][0]);
    person.write(file, text);
    await person.refused(["connect", client, "--write", ...(client === "cursor" ? [] : ["--hook"])], cause);
    assert.deepEqual([fs.readFileSync(file), modeOf(file)], [Buffer.from(text), 0o644]);
    assert.deepEqual(fs.readdirSync(path.dirname(file)), [path.basename(file)]);
  }
  person.write(".claude/settings.json", "{");
  await person.refused(["connect", "claude-code", "--write", "--hook"], /settings\.json was left as it is/);
  assert.ok(!fs.existsSync(person.path(".claude.json")));
  await person.refused(["connect", "cursor", "--write", "--file", ".claude"], /not a regular file/);
  assert.equal((await clientsOf(person)).length, 1);
  assert.ok(parseToml((await person.ok(["connect", "codex"])).stdout).mcp_servers.memoor);
});

test("links stay links, and the clients' own variables move their files", async (t) => {
  const person = await served(t);
  person.write("dotfiles/mcp.json", '{"a": 1}');
  fs.mkdirSync(person.path(".cursor"));
  fs.symlinkSync("../dotfiles/mcp.json", person.path(files.cursor[0]));
  await person.ok(["connect", "cursor", "--write"]);
  assert.ok(fs.lstatSync(person.path(files.cursor[0])).isSymbolicLink());
  assert.deepEqual(Object.keys(JSON.parse(person.read("dotfiles/mcp.json"))), ["a", "mcpServers"]);

  for (const [client, variable, made] of [
    ["claude-code", "CLAUDE_CONFIG_DIR", [".claude.json", "settings.json"]],
    ["codex", "CODEX_HOME", ["config.toml", "hooks.json"]],
    ["gemini-cli", "GEMINI_CLI_HOME", [".gemini", ".gemini/settings.json"]],
  ]) {
    await person.ok(["connect", client, "--write", "--hook"], { env: { [variable]: person.path(client) } });
    assert.deepEqual(fs.readdirSync(person.path(client), { recursive: true }), made);
  }
});

test("under WSL a desktop client goes through wsl.exe, and a terminal one does not", async (t) => {
  const person = await served(t);
  const env = { WSL_DISTRO_NAME: "Ubuntu-24.04", USER: "li", PATH: `${person.path("bin")}:${process.env.PATH}` };
  person.write("bin/wsl.exe", "#!/bin/sh\nexit 1\n", 0o755);
  await person.refused(["connect", "claude-desktop", "--write"], /%APPDATA%.*--file/s, { env });

  // Stands in for Windows: it has variables of its own, and passes on only those that WSLENV names.
  const windows = { APPDATA: person.path("C/Users/李/AppData/Roaming"), USERPROFILE: person.path("C/Users/李") };
  fs.mkdirSync(windows.APPDATA, { recursive: true });
  person.write(
    "bin/wsl.exe",
    `#!${process.execPath}
    const [command, ...args] = process.argv.slice(process.argv.indexOf("--exec") + 1);
    const name = process.env.WSLENV.split("/")[0];
    const env = { ...${JSON.stringify(person.env)}, [name]: process.env[name] ?? ${JSON.stringify(windows)}[name] };
    require("node:child_process").spawnSync(command, args, { env, stdio: "inherit" });`,
  );
  for (const [client, file] of [
    ["claude-desktop", `${windows.APPDATA}/Claude/claude_desktop_config.json`],
    ["cursor", `${windows.USERPROFILE}/.cursor/mcp.json`],
  ]) {
    await person.ok(["connect", client, "--write"], { env });
    const entry = JSON.parse(person.read(file)).mcpServers.memoor;
    const start = ["wsl.exe", "-d", "Ubuntu-24.04", "-u", "li", "--exec", binary, "mcp"];
    assert.deepEqual([entry.command, ...entry.args.slice(0, 7)], start);
    await assertWritesAs(person, { ...entry, env: { ...entry.env, PATH: env.PATH } }, client);
  }
  const packaged = path.resolve(windows.APPDATA, "../Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude");
  fs.mkdirSync(packaged, { recursive: true });
  await person.ok(["connect", "claude-desktop", "--write", "--rotate"], { env });
  assert.deepEqual(fs.readdirSync(packaged), ["claude_desktop_config.json"]);
  const commandOf = async (...args) =>
    /"command": "(.*)"/.exec((await person.ok(["connect", ...args], { env })).stdout)[1];
  assert.equal(await commandOf("gemini-cli"), binary);
  assert.equal(await commandOf("gemini-cli", "--runs-on", "windows"), "wsl.exe");
  assert.equal(await commandOf("vscode", "--runs-on", "here"), binary);
});

test("the routing note and the lines for AGENTS.md hold no fact, token or path, and name real tools", async (t) => {
  const person = await served(t);
  await person.home.owner.add("Lantern ships in May.", { kind: "preference", pinned: true });
  for (const args of [["chatgpt"], ["claude-web"], ["gemini-web"], ["codex", "--agents-md"]]) {
    for (const LANG of ["en_GB.UTF-8", "zh_CN.UTF-8"]) {
      const { stdout } = await person.ok(["connect", ...args], { env: { LANG } });
      assert.match(stdout, /search.*remember.*change/s);
      assert.doesNotMatch(stdout, /Lantern|mmr_|\//);
      assert.equal(/\p{Script=Han}/u.test(stdout), LANG.startsWith("zh"));
      assert.equal(stdout.includes("`memoor context`"), args.length > 1);
      assert.ok(stdout.length < 800);
    }
  }
  const env = { MEMOOR_SERVER_PUBLIC_URL: "https://memory.example.com" };
  assert.match((await person.ok(["connect", "chatgpt"], { env })).stderr, /https:\/\/memory\.example\.com\/mcp/);
  assert.equal((await clientsOf(person)).length, 1);
});

test("what cannot be done is refused with the way forward", async (t) => {
  const person = await served(t);
  for (const [args, cause] of [
    ["claude", /claude-desktop or claude-code or claude-web/],
    ["cursr", /Did you mean cursor/],
    ["emacs", /Choose one of: claude-desktop, .*client add/],
    ["chatbox --write", /no file/],
    ["vscode --hook", /--agents-md/],
    ["cursor --agents-md --write", /only prints/],
    ["cursor --write --role owner", /never an owner/],
    ["cursor --write --name tester --rotate", /never an owner/],
    ["cursor --write --role boss", /role/],
    ["cursor --runs-on windows", /only under WSL/],
    ["chatgpt --language fr", /`en` or `zh`/],
  ]) {
    await person.refused(["connect", ...args.split(" ")], cause);
  }
  assert.deepEqual([fs.readdirSync(person.folder), (await clientsOf(person)).length], [[], 1]);
});
