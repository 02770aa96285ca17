import type english from "../public/_locales/en/messages.json";

export type Phrase = keyof typeof english;

/** A phrase of `_locales` in the browser's language, with `values` in place of `$1`, `$2` and so on. */
export function say(phrase: Phrase, ...values: (string | number)[]): string {
  return chrome.i18n.getMessage(phrase, values.map(String));
}

/** Ends a command, with a message for the user. */
export class Failure extends Error {
  constructor(
    readonly phrase: Phrase,
    ...values: string[]
  ) {
    super(say(phrase, ...values));
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Failure ? error.message : say("failed", String(error));
}
