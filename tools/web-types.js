// Writes the web app's API types from the OpenAPI document of build/memoor, or of the program in MEMOOR_BINARY.
// The result is committed, because the program embeds the web app and so cannot be built first.

import fs from "node:fs";
import path from "node:path";
import openapiTS, { astToString } from "openapi-typescript";
import prettier from "prettier";

import { Home } from "../tests/e2e/helpers/home.js";

export const typesFile = path.resolve(import.meta.dirname, "../web/src/lib/openapi.ts");

/** The text that `typesFile` must have. */
export async function generateTypes() {
  const home = new Home();
  try {
    await home.start();
    const { openapi, info, components } = await home.owner.get("/openapi.json");
    const types = await openapiTS(
      { openapi, info, components: { schemas: components.schemas } },
      { arrayLength: true },
    );
    const text = `// Generated from /openapi.json by \`npm run web-types\`. Do not edit.\n\n${astToString(types)}`;
    return await prettier.format(text, { ...(await prettier.resolveConfig(typesFile)), filepath: typesFile });
  } finally {
    await home.remove();
  }
}

if (process.argv[1] === import.meta.filename) fs.writeFileSync(typesFile, await generateTypes());
