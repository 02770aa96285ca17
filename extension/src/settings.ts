// What the extension stores. It is not synced to other browsers, since it holds a token.

export interface Pairing {
  origin: string;
  token: string;
}

export interface Settings {
  pairing?: Pairing & { client: string };
  /** Whether the notes come with instructions for writing a transaction. */
  instructions?: boolean;
}

export function readSettings(): Promise<Settings> {
  return chrome.storage.local.get<Settings>();
}
