// Memories set as one page to read, under a heading for each domain.

import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

import { date, t } from "../lib/language.ts";
import { domainName } from "../lib/names.ts";
import { memoryLink } from "../lib/route.ts";
import type { Memory } from "../lib/types.ts";
import { dayOf } from "../lib/zone.ts";
import { Marks } from "./fields.tsx";
import { Excerpt, Markdown } from "./markdown.tsx";

/** A longer memory would bury the others, so only its start is shown. */
const maxLength = 600;

/** Any other domain follows these, and notes of sessions come last. */
const firstDomains = ["preferences", "decisions", "people", "projects", "operations", "notes"];

function byDomain(memories: Memory[]): [domain: string, memories: Memory[]][] {
  const place = (domain: string) => (domain === "sessions" ? Infinity : [...firstDomains, domain].indexOf(domain));
  return [...Map.groupBy(memories, ({ domain }) => domain)].sort(([one], [other]) => place(one) - place(other));
}

/** `children` are its tools, at the side. */
export function Passage({ memory, children }: { memory: Memory; children?: ComponentChildren }) {
  const { id, title, content, recorded_at, created_at } = memory;
  const time = recorded_at ?? created_at;
  const isLong = content.length > maxLength;
  return (
    <li>
      <div class="grow">
        {title && <strong>{title}</strong>}
        {isLong ? <Excerpt text={content} /> : <Markdown text={content} />}
        <span class="meta">
          <a href={memoryLink(id)}>{isLong || !time ? t("Read on", "阅读全文") : date(dayOf(time))}</a>
          <Marks record={memory} />
        </span>
      </div>
      {children}
    </li>
  );
}

export function Chapter({ title, children }: { title: string; children: ComponentChildren }) {
  const id = useId();
  return (
    <section aria-labelledby={id}>
      <h2 id={id}>{title}</h2>
      <ul>{children}</ul>
    </section>
  );
}

export function Chapters({ memories, show }: { memories: Memory[]; show: (memory: Memory) => ComponentChildren }) {
  return (
    <>
      {byDomain(memories).map(([domain, those]) => (
        <Chapter key={domain} title={domainName(domain)}>
          {those.map(show)}
        </Chapter>
      ))}
    </>
  );
}
