// The commands, as a person or a script uses them.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { Home, isRunning, until } from "./helpers/home.js";

const json = async (home, ...args) => JSON.parse(await home.ok(...args, "--json"));
const contents = async (home, ...args) => (await json(home, ...args)).memories.map((memory) => memory.content);

/** Asserts that a command fails with this status and prints no result, and gives its standard error. */
async function fails(home, code, args, options) {
  const ran = await home.run(args, options);
  assert.deepEqual([ran.code, ran.stdout], [code, ""], ran.stderr);
  return ran.stderr;
}

async function deadlineChange(home) {
  await home.ok("add", "Project Alpha 的当前交付日期为 2026-10-15。", "--id", "alpha", "--domain", "projects");
  return JSON.stringify({
    operation: "SUPERSEDE",
    domain: "projects",
    record_id: "alpha",
    new_value: "2026-10-22",
    source: "user-confirmed-in-session",
    reason: "交付计划已批准调整",
    expected_revision: /^revision +(\w+)$/m.exec(await home.ok("show", "alpha"))[1],
  });
}

describe("help and mistakes", () => {
  test("every command has help with an example, is in the manual, and asking makes no files", async (t) => {
    const home = new Home(t);
    const manual = fs.readFileSync(new URL("../../docs/reference/commands.md", import.meta.url), "utf8");
    const listed = (help) => [...help.split("\nExamples:")[0].matchAll(/^ {2}([a-z]+) {2,}\S/gm)].map((row) => row[1]);
    const check = async (words) => {
      const help = await home.ok(...words, "--help");
      for (const name of listed(help)) await check([...words, name]);
      if (listed(help).length > 0) return;
      assert.ok(help.split("\nExamples:")[1].includes(`memoor ${words.join(" ")}`), help);
      assert.ok(manual.includes(`\`${words.join(" ")}`), `docs/reference/commands.md lacks ${words.join(" ")}`);
    };
    await check([]);
    assert.equal(await home.ok("help", "add"), await home.ok("add", "-h"));
    assert.match(await home.ok("--version"), /^memoor \d+\.\d+\.\d+\n$/);
    assert.deepEqual(fs.readdirSync(home.folder), []);
  });

  test("wrong usage is status 2, and a refusal is status 1 with its code", async (t) => {
    const home = await Home.serving(t);
    assert.match(await fails(home, 2, ["serach", "x"]), /Did you mean `search`/);
    assert.match(await fails(home, 1, ["show", "nothing"]), /not_found/);
    assert.match(await fails(home, 1, ["add", "x", "--importance", "7"]), /importance.*from 0 to 1/);
    assert.match(await fails(home, 1, ["forget"]), /id, or a filter/);
    assert.equal(JSON.parse(await fails(home, 1, ["show", "nothing", "--json"])).error.code, "not_found");
  });

  test("a wrong setting is named before anything is made", async (t) => {
    const home = new Home(t);
    fs.writeFileSync(path.join(home.folder, "config.toml"), "[repeats]\ntreshold = 0.9\n");
    assert.match(await fails(home, 1, ["serve", "--port", "0"]), /config\.toml, line 2.*\n.*`threshold`/);
    fs.rmSync(path.join(home.folder, "config.toml"));
    assert.match(await fails(home, 1, ["serve", "--trust-local", "--public-url", "https://m.example"]), /trust-local/);
    assert.deepEqual(fs.readdirSync(home.folder), []);
  });
});

describe("owning the vault", () => {
  test("init keeps what a folder holds, and is harmless twice", async (t) => {
    const home = new Home(t);
    home.write("INDEX.md", "# My own index\n");
    const { created } = await json(home, "init");
    assert.ok(created.includes("POLICY.md") && !created.includes("INDEX.md"));
    assert.match(await home.ok("init"), /already set up/);
    assert.equal(home.read("INDEX.md"), "# My own index\n");
  });

  test("commands started at once share a background owner, which then leaves", async (t) => {
    const home = new Home(t);
    const facts = Array.from({ length: 8 }, (_, shelf) => `Shelf ${shelf} holds ${shelf + 20} cups`);
    await Promise.all(facts.map((fact) => home.ok("add", fact)));
    await until(() => !isRunning(home.ownerProcess()), "the background owner to leave");
    home.assertClean();
    assert.deepEqual((await contents(home, "list")).sort(), facts);
  });

  test("a background owner gives way to serve, and no write is lost or doubled", async (t) => {
    const home = new Home(t);
    await home.ok("add", "Kiln 0 is free");
    const background = home.ownerProcess();
    const writes = (async () => {
      for (let kiln = 1; kiln < 20; kiln++) await home.ok("add", `Kiln ${kiln} is free`);
    })();
    await Promise.all([home.start(), writes]);
    await until(() => !isRunning(background), "the background owner to leave");
    assert.equal(home.ownerProcess(), home.server.pid);
    assert.equal((await contents(home, "list")).length, 20);
  });

  test("commands go on after the owner is killed", async (t) => {
    const home = await new Home(t).start();
    await home.ok("add", "clay order goes out on Mondays");
    await home.stop("SIGKILL");
    assert.deepEqual(await contents(home, "search", "clay"), ["clay order goes out on Mondays"]);
  });

  test("a second server, a taken port and another vault are refused with the reason", async (t) => {
    const home = await Home.serving(t);
    assert.ok((await fails(home, 1, ["serve", "--port", "0"])).includes(home.url));
    assert.match(await fails(new Home(t), 1, ["serve", "--port", new URL(home.url).port]), /in use/);
    const other = path.join(home.folder, "other");
    assert.match(await fails(home, 1, ["add", "misplaced", "--vault", other]), /already running/);
    assert.match(await fails(new Home(t), 1, ["list", "--vault", home.vault]), /already_exists/);
    assert.ok(!fs.existsSync(other));
    assert.ok((await home.ok("status")).includes(home.url));
  });

  test("a home whose path is too long for a socket works", async (t) => {
    const home = new Home(t);
    const deep = ["--home", path.join(home.folder, "很长的 folder ".repeat(8))];
    await home.ok("add", "深处的记忆", ...deep);
    assert.deepEqual(await contents(home, "list", ...deep), ["深处的记忆"]);
    await until(() => !isRunning(home.ownerProcess(deep[1])), "the background owner to leave");
    assert.deepEqual(await contents(home, "list"), []);
  });

  test("with no model to be had, serve opens its port and keywords work", async (t) => {
    const hub = await Home.serving(t);
    const env = { HF_ENDPOINT: hub.url, XDG_CACHE_HOME: path.join(hub.folder, "cache") };
    const home = await new Home(t, { model: true, env }).start();
    await home.ok("add", "sieve is 80 mesh");
    const { stdout, stderr } = await home.run(["search", "sieve"]);
    assert.match(stdout, /80 mesh/);
    assert.match(stderr, /The index is (stale|degraded)/);
    await home.stop();
    assert.match(await fails(home, 1, ["model", "fetch"]), /HF_ENDPOINT/);
    assert.deepEqual(await contents(home, "search", "sieve"), ["sieve is 80 mesh"]);
  });

  test("with no server, the real model finds a Chinese memory from English", async (t) => {
    const home = new Home(t, { model: true });
    await home.ok("add", "电路板图纸存放在服务器 /data/pcb/ 下");
    await home.ok("add", "The cat goes to the vet on Thursday");
    const recall = await json(home, "search", "where are the circuit board drawings kept?");
    assert.equal(recall.index, "fresh");
    assert.match(recall.memories[0].content, /电路板/);
  });
});

describe("memories", () => {
  test("the options of add become the record's fields", async (t) => {
    const home = await Home.serving(t);
    const options = "--id quotes --scope project:Site --kind preference --tags js,风格 --importance 0.9 --pinned";
    assert.match(await home.ok("add", "代码里", "统一用双引号", ...options.split(" ")), /^Added quotes /);
    const { content, scope, kind, tags, importance, pinned } = await json(home, "show", "quotes");
    assert.deepEqual(
      [content, scope, kind, tags, importance, pinned],
      ["代码里 统一用双引号", "project:site", "preference", ["js", "风格"], 0.9, true],
    );
    assert.match(await home.ok("search", "双引号"), /^quotes +score \d.*project:site.*\n +代码里 统一用双引号\n$/);
    assert.match(await home.ok("domains"), /^preferences +1 /m);
  });

  test("every option is one that the service takes", async (t) => {
    const home = await Home.serving(t);
    const run = (line) => home.ok(...line.split(" "));
    const filters = "--scope user --domain people --status executed --user ann --client owner";
    await run(
      "add Ann moved --scope user --domain people --status executed --user ann --source call --title Move --tags t " +
        "--aliases a --privacy public --confidence verified --recorded-at 2026-01-02 --effective-at 2026-01-03 " +
        "--expire-at 2999-01-01 --target domains/people.md --on-similar keep --reason told",
    );
    await run("add Brief --ttl 30d");
    assert.match(await run(`list ${filters} --kind fact --privacy public`), /Ann moved/);
    assert.equal(await run("list --pinned"), "");
    const search = "search moved --scope user --cross-scope --domains people --user ann --as-of 2026-02-01 --history";
    assert.match(await run(`${search} --min-score 0 --max-tokens 500 --limit 1`), /Ann moved/);
    assert.match(await run(`forget ${filters} --tag t --source call --before 2026-02-01 --include-pinned`), /1 record/);
  });

  test("a change is previewed, applied, refused when stale, and undone", async (t) => {
    const home = await Home.serving(t);
    const file = path.join(home.folder, "change.json");
    fs.writeFileSync(file, `\uFEFF${await deadlineChange(home)}\r\n`);
    assert.match(await home.ok("apply", file, "--dry-run"), /^\+.*2026-10-22[^]*nothing was changed/m);
    assert.doesNotMatch(await home.ok("search", "交付日期"), /2026-10-22/);

    const applied = await home.ok("apply", file);
    assert.match(applied, /^-.*2026-10-15。$/m);
    assert.match(await home.ok("search", "交付日期"), /2026-10-22。\n +replaced alpha/);
    assert.match(await home.ok("history", "alpha"), /2026-10-22。[^]*2026-10-15。/);
    assert.match(await fails(home, 1, ["apply", file]), /revision_conflict[^]*current: revision \w+: .*2026-10-22/);

    const transaction = /memoor undo (\S+)/.exec(applied)[1];
    await home.ok("undo", transaction);
    assert.match((await json(home, "show", "alpha")).content, /2026-10-15/);
    assert.match(await home.ok("log"), new RegExp(`^${transaction} .* undone .*SUPERSEDE alpha`, "m"));
    home.assertClean();
  });

  test("standard input takes text and lists, and bad input is named", async (t) => {
    const home = await Home.serving(t);
    await home.run(["add", "-", "--id", "lines"], { input: "\uFEFF第一行\r\n第二行\r\n" });
    assert.equal((await json(home, "show", "lines")).content, "第一行\n第二行");
    const add = (content) => ({ operation: "ADD", domain: "notes", content, source: "test", reason: "test" });
    const { stdout } = await home.run(["apply", "-"], { input: JSON.stringify([add("red glaze"), add("蓝色釉")]) });
    assert.match(stdout, /Changed 2 records/);

    const gbk = Buffer.from([0x0a, 0xb1, 0xb8, 0xb7, 0xdd]);
    assert.match(await fails(home, 1, ["add", "-"], { input: gbk }), /Line 2 of standard input is not UTF-8/);
    assert.match(await fails(home, 1, ["apply", "-"], { input: '{"operation": ' }), /In standard input/);
    assert.match(await fails(home, 1, ["apply", path.join(home.folder, "missing.json")]), /missing\.json/);
    assert.equal((await contents(home, "list")).length, 3);
  });

  test("lists come in pages; bulk changes are one transaction; export has everything", async (t) => {
    const home = await Home.serving(t);
    const memories = Array.from({ length: 60 }, (_, n) => ({ content: `Box ${n} is packed`, scope: "project:old" }));
    await home.owner.post("/v1/memory/batch", { memories, on_similar: "keep" });
    const first = await home.run(["list"]);
    const cursor = /--cursor (\S+)/.exec(first.stderr)[1];
    assert.equal((await contents(home, "list", "--cursor", cursor)).length, 10);
    assert.equal(new Set(await contents(home, "list", "--all", "--limit", "7")).size, 60);

    assert.match(await home.ok("scope", "merge", "project:old", "project:new"), /Changed 60 records/);
    assert.match(await home.ok("forget", "--scope", "project:new", "--dry-run"), /Dry run of 60 records/);
    const archived = await json(home, "forget", "--scope", "project:new");
    assert.deepEqual(await contents(home, "list"), []);
    const exported = (await home.ok("export")).trimEnd().split("\n");
    assert.equal(exported.filter((line) => JSON.parse(line).status === "archived").length, 60);
    await home.ok("undo", archived.transaction_id);
    assert.equal((await json(home, "status")).records, 60);
  });

  test("a note written by hand is read, shown by its path and forgotten; a faulty one is named", async (t) => {
    const home = await Home.serving(t);
    await home.commit({ "domains/notes/窑 #1?.md": "备用窑叫苍鹭\n" });
    home.write("domains/notes/gbk.md", Buffer.from([0xb1, 0xb8]));
    assert.match(await home.ok("reindex"), /Problem +domains\/notes\/gbk\.md/);
    const [{ id }] = (await json(home, "search", "苍鹭")).memories;
    assert.match(await home.ok("show", id), /备用窑叫苍鹭/);
    assert.match(await home.ok("forget", id), /^Archived [^]*history/);
    assert.deepEqual(await contents(home, "search", "苍鹭"), []);
  });
});

describe("review and access", () => {
  test("a remote client proposes, and the owner sees the diff and approves", async (t) => {
    const home = await Home.serving(t);
    const input = await deadlineChange(home);
    const token = await home.ok("client", "add", "chat", "--role", "propose");
    assert.match(token, /^mmr_\S+\n$/);
    const away = new Home(t, { env: { MEMOOR_TOKEN: token.trim() } });
    const proposed = await away.run(["apply", "-", "--url", `${home.url}/v1/`], { input });
    const transaction = /memoor approve (\S+)/.exec(proposed.stdout)[1];
    assert.match(await fails(away, 1, ["approve", transaction, "--url", home.url]), /forbidden/);

    assert.match(await home.ok("review"), /from chat[^]*交付计划已批准调整[^]*^\+.*2026-10-22/m);
    assert.match(await home.ok("status"), /1 pending transaction/);
    await home.ok("approve", transaction);
    assert.match(await away.ok("search", "交付日期", "--url", home.url), /2026-10-22/);
    assert.equal(await home.ok("review"), "");
    assert.deepEqual(fs.readdirSync(away.folder), []);

    assert.match(await fails(away, 1, ["list", "--url", home.url], { env: { MEMOOR_TOKEN: "" } }), /MEMOOR_TOKEN/);
    await home.stop();
    assert.match(await fails(away, 1, ["list"], { env: { MEMOOR_URL: home.url } }), /server is running/);
  });

  test("a proposal is rejected with a reason", async (t) => {
    const home = await Home.serving(t);
    const { transaction_id: id } = await (await home.client("chat", "propose")).add("They may like serif fonts");
    await home.ok("reject", id, "--reason", "only a guess");
    assert.match(await home.ok("review", id), /rejected.*only a guess/);
    assert.match(await home.ok("log", "--status", "rejected"), new RegExp(id));
    assert.deepEqual(await contents(home, "list"), []);
  });

  test("a clash is reported, and resolved in one step", async (t) => {
    const home = await Home.serving(t);
    await home.ok("add", "上传上限是 20 MB", "--id", "small");
    assert.match(await home.ok("add", "上传上限是 200 MB", "--id", "large"), /May conflict with small/);
    assert.match(await home.ok("search", "上传上限"), /seem to conflict/);
    assert.match(
      await home.ok("review"),
      /Old: small .*New: large .*replace the old fact: memoor resolve large small --keep large/s,
    );
    await home.ok("resolve", "large", "small", "--keep", "large");
    assert.deepEqual(await contents(home, "search", "上传上限"), ["上传上限是 200 MB"]);
  });

  test("clients are limited, changed, rotated and revoked, and the audit shows their attempts", async (t) => {
    const home = await Home.serving(t);
    const as = (token) => ({ env: { MEMOOR_TOKEN: token } });
    const limits = "--user local-user --domains projects --scopes project:a --default-scope project:a --expires 90d";
    const first = await home.ok(
      "client",
      "add",
      "app",
      "--role",
      "read",
      "--privacy",
      "internal",
      ...limits.split(" "),
    );
    assert.match(await home.ok("client", "list"), /^app +read +active .*scopes project:a/m);
    assert.match(await fails(home, 1, ["add", "refused"], as(first)), /forbidden/);

    assert.doesNotMatch(await home.ok("client", "update", "app", "--role", "write", "--domains", ""), /domains/);
    const second = await home.ok("client", "rotate", "app");
    assert.match(await fails(home, 1, ["list"], as(first)), /unauthorized/);
    await home.ok("pause");
    assert.match(await fails(home, 1, ["add", "too early"], as(second)), /writes_paused/);
    await home.ok("resume");
    assert.equal((await home.run(["add", "allowed"], as(second))).code, 0);

    await home.ok("client", "revoke", "app");
    assert.match(await fails(home, 1, ["list"], as(second)), /unauthorized/);
    assert.match(await home.ok("client", "list"), /^app +write +revoked/m);
    assert.match(await home.ok("audit", "--caller", "app"), /applied[^]*writes_paused[^]*forbidden/);
  });

  test("no command lets someone's text drive the terminal, and JSON keeps the text", async (t) => {
    const home = await Home.serving(t);
    const text = "glaze \u001b[2J\u001b]0;title\u0007 \u009b1m \u202eevil \u{e0041} end";
    await home.commit({ "domains/notes/glaze.md": `---\nid: glaze\n---\n\n${text}\n` });
    await (await home.client("chat", "propose")).add("second \u202eglaze", { reason: "why \u202e", source: "\u202es" });
    const commands = [["search", "glaze"], ["list"], ["show", "glaze"], ["history", "glaze"], ["review"], ["log"]];
    for (const args of commands) {
      assert.match(await home.ok(...args), /<U\+202E>/, args[0]);
      for (const output of [await home.ok(...args), await home.ok(...args, "--json"), await home.ok("export")]) {
        assert.doesNotMatch(output.replaceAll("\n", ""), /[\p{Cc}\p{Bidi_Control}\u{e0041}]/u, args[0]);
      }
    }
    assert.equal((await json(home, "show", "glaze")).content, text);
  });
});

test("a fact is changed or corrected by its id, and a likely slip is pointed out", async (t) => {
  const home = await Home.serving(t);
  assert.match(
    await home.ok("add", "The fair opens on June 1", "--id", "fair", "--domain", "projcts"),
    /mean projects/,
  );
  await home.ok("change", "fair", "The fair opens on Juli 9", "--source", "poster");
  await home.ok("change", "fair", "The", "fair", "opens", "on", "July", "9", "--correct");
  const { memories } = await home.owner.get("/v1/memory?status=all");
  assert.deepEqual(memories.map(({ status, content }) => `${status}: ${content}`).sort(), [
    "current: The fair opens on July 9",
    "superseded: The fair opens on June 1",
  ]);
  assert.match((await home.run(["change", "fare", "Never"])).stderr, /no record with the id "fare"/);

  await (await home.client("app", "propose")).add("The fair opens on May 2", { domain: "projcts" });
  assert.match(await home.ok("review"), /May conflict with fair/);
});
