/**
 * How the server's messages read on a screen, by key. A row is the Chinese alone where the server's English suits a
 * person, and both languages where it does not. An empty text hides a hint that is of use only to a program.
 *
 * `{0}` stands for the first argument, `{0:value}` gives it a name from `namers` in wording.ts, and `{~0}` leaves it
 * out on purpose. A command or a setting goes in backticks.
 */
export type Table = Record<string, string | [english: string, chinese: string]>;
