// The message in the focused box, and the notes that go with it.

import { fence } from "../fence.ts";
import type { Phrase } from "../words.ts";
import { type Box, focusedBox } from "./boxes.ts";
import { isObstacle, type Obstacle } from "./focus.ts";

/** Editors read a new selection, and draw a change, a little later. Some wait 100 ms. */
const letEditorCatchUp = () => new Promise((resolve) => setTimeout(resolve, 150));

/** The notes that this page has been given. Only these, unchanged, are ever replaced. */
const given = new Set<string>();

/** What the notes are being fetched for. */
let asked: { element: HTMLElement; message: string } | undefined;

/** Matches the notes however an editor has spaced their lines. */
function patternOf(notes: string): RegExp {
  const words = notes.split(/\s+/).map((word) => word.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  return new RegExp(words.join("\\s*"));
}

function isSameText(one: string, other: string): boolean {
  return one.replace(/\s/g, "") === other.replace(/\s/g, "");
}

/** Parts a box's text into the user's message and any notes that were given. */
function split(box: Box): { message: string; notes?: string } {
  const text = box.text();
  // The longest comes first, since notes with instructions hold the same notes without.
  const notes = [...given].sort((one, other) => other.length - one.length).find((one) => patternOf(one).test(text));
  return { message: (notes ? text.replace(patternOf(notes), "") : text).trim(), notes };
}

export function readDraft(): { message: string; hasNotes: boolean } | Obstacle {
  const box = focusedBox();
  if (isObstacle(box)) return box;
  const { message, notes } = split(box);
  if (fence.test(message)) return { obstacle: "editedNotes" };
  if (!message) return { obstacle: "emptyBox" };
  asked = { element: box.element, message };
  return { message, hasNotes: notes !== undefined };
}

/** The box that `readDraft` read, unless the user has since left it, typed on or sent the message. */
function unchangedBox(): Box | undefined {
  const box = focusedBox();
  return !isObstacle(box) && box.element === asked?.element && split(box).message === asked.message ? box : undefined;
}

/** Puts the notes after the message, or in place of those that it was given before. */
export async function putNotes(notes: string): Promise<Phrase> {
  const box = unchangedBox();
  if (!box) return "boxChanged";
  const before = split(box);
  if (before.notes === notes) return "alreadyAdded";
  const insertion = before.notes ? notes : `\n\n${notes}`;
  if (box.text().length - (before.notes?.length ?? 0) + insertion.length > box.capacity) return "boxFull";

  const select = () => box.select(before.notes ? patternOf(before.notes) : undefined);
  select();
  await letEditorCatchUp();
  if (!unchangedBox()) return "boxChanged";
  // The user may have moved the selection meanwhile.
  select();
  given.add(notes);
  box.insert(insertion);
  await letEditorCatchUp();
  const after = split(box);
  return after.notes === notes && isSameText(after.message, before.message) ? "added" : "notTaken";
}
