// What stands in for content, or beside it: errors, warnings, empty lists and lists still on their way.

import "../styles/sentence.css";

import type { ComponentChildren } from "preact";

import type { Refusal } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import type { Loaded, Pages } from "../lib/load.ts";
import { piecesOf, say } from "../lib/messages/wording.ts";
import type { Message } from "../lib/types.ts";
import { Icon, type IconName } from "./icon.tsx";

export function Notice({ tone = "warn", children }: { tone?: "warn" | "bad"; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon name="alert" />
      <div class="grow">{children}</div>
    </div>
  );
}

/** A sentence from the server: give it the `_keyed` member that comes with the English one. */
export function Sentence({ message }: { message: Message | null | undefined }) {
  if (!message) return null;
  return (
    <>
      {piecesOf(message).map(({ text, isCode }, at) =>
        isCode ? (
          <code key={at} class="typed">
            {text}
          </code>
        ) : (
          text
        ),
      )}
    </>
  );
}

export function headline(error: Refusal): string {
  return error.keyed ? say(error.keyed.message) : error.message;
}

export function Trouble({ error }: { error?: Refusal }) {
  if (!error) return null;
  const { keyed, message, hint } = error;
  return (
    <Notice tone="bad">
      {keyed ? <Sentence message={keyed.message} /> : message}
      {(keyed ? say(keyed.hint) : hint) && <small>{keyed ? <Sentence message={keyed.hint} /> : hint}</small>}
    </Notice>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Await<T>({ loaded, children }: { loaded: Loaded<T>; children: (data: T) => ComponentChildren }) {
  if (loaded.error) return loaded.error.code === "offline" ? null : <Trouble error={loaded.error} />;
  if (loaded.data === undefined) return <div class="card waiting" role="status" aria-label={t("Loading", "加载中")} />;
  return <>{children(loaded.data)}</>;
}

export function More({ pages }: { pages: Pages<unknown> }) {
  if (!pages.more) return null;
  return (
    <button class="button quiet more" onClick={pages.more}>
      {t("Show more", "显示更多")}
    </button>
  );
}
