// What a change keeps, and what it must not.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Home } from "./helpers/home.js";

test("a client's own words do not pass for verified", async (t) => {
  const home = await Home.serving(t);
  const writer = await home.client("writer", "write");
  const { id, revision } = await home.owner.add("The rent is 900.", { confidence: "verified" });
  const patch = (fields) => writer.call("PATCH", `/v1/memory/${id}`, { expected_revision: revision, ...fields });
  assert.equal((await patch({ content: "The rent is 100." })).status, "pending");
  assert.equal((await writer.add("The rent is 200.", { on_similar: "supersede" })).status, "pending");
  assert.equal((await home.owner.memory(id)).content, "The rent is 900.");
  assert.equal((await patch({ content: "The rent is 100.", confidence: "stated" })).status, "applied");
});

test("a new domain alone moves a record, whose id may have 1,000 bytes", async (t) => {
  const home = await Home.serving(t);
  const id = "长".repeat(333);
  const { revision } = await home.owner.add("Mia fires the kiln.", { id });
  const move = { operation: "UPDATE", record_id: id, domain: "people", source: "me", reason: "Sorted" };
  assert.match(
    (await home.owner.post("/v1/transactions", { ...move, expected_revision: revision })).path,
    /^domains\/people\//,
  );
  await home.ok("change", id, "Ana fires the kiln.");
  assert.equal((await home.owner.memory((await home.owner.memory(id)).supersedes)).content, "Mia fires the kiln.");
});

test("archiving keeps a file's byte order mark and line ends", async (t) => {
  const home = await Home.serving(t);
  await home.commit({ "glaze.md": "\uFEFFCeladon.\r\nTenmoku.\r\n" });
  const archived = home.read((await home.owner.call("DELETE", "/v1/memory/glaze.md")).path);
  assert.match(archived, /^\uFEFF---\r\n([^\n]*\r\n)+$/);
});
