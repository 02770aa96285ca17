import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { generateTypes, typesFile } from "../../tools/web-types.js";

test("the web app's types match the OpenAPI document", async () => {
  assert.ok(
    fs.readFileSync(typesFile, "utf8") === (await generateTypes()),
    "web/src/lib/openapi.ts is out of date. Run `./dev exec npm run web-types`, and commit the result.",
  );
});
