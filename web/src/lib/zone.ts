// Days are the server's, so that the app agrees with what expires and with what models are told.

import { lasting } from "./store.ts";

/** As the status names it. Remembered, so that the first screen is right too. */
export const zoneName = lasting("timezone", "");

let checked = { name: "", zone: undefined as string | undefined };

/** For `Intl`. Undefined, which means the browser's zone, if the browser does not know the server's. */
export function serverZone(): string | undefined {
  const name = zoneName.value;
  if (checked.name === name) return checked.zone;
  checked = { name, zone: undefined };
  try {
    checked.zone = new Intl.DateTimeFormat("en", {
      timeZone: name.replace(/^GMT(?=[+-])/, ""),
    }).resolvedOptions().timeZone;
  } catch {
    // An older browser knows fewer zones.
  }
  return checked.zone;
}

/** The server's day of a time, as a date input takes it. */
export function dayOf(time: string): string {
  if (!time.includes("T")) return time;
  const format = new Intl.DateTimeFormat("en", {
    timeZone: serverZone(),
    year: "numeric",
    month: "2-digit",
    day: "2-digit",
  });
  const parts = Object.fromEntries(format.formatToParts(new Date(time)).map(({ type, value }) => [type, value]));
  return [parts.year, parts.month, parts.day].join("-");
}

/** Whether this browser's clock shows another time than the server's. */
export function isAway(): boolean {
  const now = new Date();
  return now.toLocaleString("en", { timeZone: serverZone() }) !== now.toLocaleString("en");
}
