// What the owner has typed into the editor and not saved.

import type { Memory } from "../lib/types.ts";
import { dayOf } from "../lib/zone.ts";

export function formOf(memory?: Memory) {
  return {
    title: memory?.title ?? "",
    content: memory?.content ?? "",
    domain: memory?.domain ?? "",
    scope: memory?.scope ?? "global",
    privacy: memory?.privacy ?? "internal",
    importance: String(memory?.importance ?? 0.5),
    expire_at: dayOf(memory?.expire_at ?? ""),
    tags: memory?.tags.join(", ") ?? "",
  };
}
export type FieldName = keyof ReturnType<typeof formOf>;

export interface Edit {
  name: FieldName;
  typed: string;
  /** The field's value, and the memory's revision, when the owner began to change it. */
  was: string;
  revision?: string;
}

export function draftKey(id?: string): string {
  return id === undefined ? "new-memory" : `memory.${id}`;
}

/** A field that is set back to what the memory has counts as untouched. */
export function withEdit(edits: Edit[], memory: Memory | undefined, name: FieldName, typed: string): Edit[] {
  const saved = formOf(memory)[name];
  const others = edits.filter((edit) => edit.name !== name);
  const begun = edits.find((edit) => edit.name === name) ?? { name, was: saved, revision: memory?.revision };
  return typed === saved ? others : [...others, { ...begun, typed }];
}

/** The edits of fields that have also been changed elsewhere. */
export function clashesOf(edits: Edit[], memory?: Memory): Edit[] {
  const saved = formOf(memory);
  return edits.filter(({ name, typed, was }) => ![was, typed].includes(saved[name]));
}

/** Only what the owner has touched is sent, so everything else stays as it is, or takes the vault's default. */
export function fieldsToSend(edits: Edit[]): Record<string, unknown> {
  const valueOf = ({ name, typed }: Edit) => {
    if (name === "importance") return Number(typed);
    if (name === "tags") return typed.split(/[,，、]/);
    return name === "expire_at" && typed === "" ? null : typed;
  };
  return Object.fromEntries(edits.map((edit) => [edit.name, valueOf(edit)]));
}
