import { lasting } from "./store.ts";
import { serverZone } from "./zone.ts";

export const language = lasting<"en" | "zh">("language", navigator.language.startsWith("zh") ? "zh" : "en");

/** Every phrase is written in both languages where it is used, so that neither can be missing. */
export function t(english: string, chinese: string): string {
  return language.value === "zh" ? chinese : english;
}

export function locale(): string {
  return t(navigator.language.startsWith("en") ? navigator.language : "en", "zh-CN");
}

export function count(number: number, one: string, many: string, chinese: string): string {
  return `${number.toLocaleString(locale())} ${t(number === 1 ? one : many, chinese)}`;
}

export function percent(share: number): string {
  return share.toLocaleString(locale(), { style: "percent" });
}

/** In the server's zone. A date alone is the same day everywhere. */
export function date(time: string): string {
  const moment = new Date(time);
  if (!time.includes("T")) return moment.toLocaleString(locale(), { dateStyle: "medium", timeZone: "UTC" });
  return moment.toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short", timeZone: serverZone() });
}

export function ago(time: string): string {
  const minutes = (Date.now() - Date.parse(time)) / 60_000;
  if (!time.includes("T") || minutes < -5) return date(time);
  if (minutes < 1) return t("just now", "刚刚");
  const relative = new Intl.RelativeTimeFormat(locale(), { numeric: "auto" });
  if (minutes < 60) return relative.format(-Math.floor(minutes), "minute");
  if (minutes < 24 * 60) return relative.format(-Math.floor(minutes / 60), "hour");
  if (minutes < 7 * 24 * 60) return relative.format(-Math.floor(minutes / 24 / 60), "day");
  return new Date(time).toLocaleDateString(locale(), { dateStyle: "medium", timeZone: serverZone() });
}
