// The script that a command puts into the page. It runs apart from the page's own scripts, and never gets the token.

import { putNotes, readDraft } from "./draft.ts";
import { readSelection } from "./focus.ts";
import { showNotice } from "./notice.ts";

const script = { readDraft, putNotes, readSelection, showNotice };

export type PageScript = typeof script;

declare global {
  var memoor: PageScript;
}

// Each command puts the script in again. The first copy stays, since it knows which notes it has added.
if (!Object.hasOwn(globalThis, "memoor")) globalThis.memoor = script;
