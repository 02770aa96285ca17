// The memories tied to one, drawn around it: what it points to above, and what points to it below.

import { useState } from "preact/hooks";

import { address, path } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import { useGet } from "../lib/load.ts";
import { valueName } from "../lib/names.ts";
import { memoryLink, visit } from "../lib/route.ts";
import type { Schemas } from "../lib/types.ts";
import { Section, Tag } from "../parts/layout.tsx";
import { Excerpt } from "../parts/markdown.tsx";
import { More, Trouble } from "../parts/notices.tsx";

type Graph = Schemas["Graph"];
type Edge = Graph["edges"][number];

function relationName({ relation }: Edge, isOutward: boolean): string {
  const names = {
    depends_on: [t("Rests on", "依据"), t("Needed by", "被依赖")],
    source: [t("Comes from", "出自"), t("Source of", "被引为来源")],
    link: [t("Links to", "链接到"), t("Linked from", "被链接")],
    supersedes: [t("Replaced", "取代了"), t("Replaced by", "被取代为")],
  } as const;
  return names[relation][isOutward ? 0 : 1];
}

/** In sixteenths of a rem. The stylesheet gives each row the same height. */
const row = 92;
const [left, right] = [8, 44];

/** A curve between the middle row and another, with its arrow at the end that the edge points to. */
function Line({ edge, at, middle }: { edge: Edge; at: number; middle: number }) {
  const [y, centre] = [(at + 0.5) * row, (middle + 0.5) * row];
  const isOutward = at < middle;
  const start = centre + (isOutward ? -8 : 8);
  const curve = `M${left} ${start}V${y + (isOutward ? 24 : -24)}Q${left} ${y} ${left + 24} ${y}H${right}`;
  const arrow = isOutward ? `M${right - 5} ${y - 4}l5 4-5 4` : `M${left - 4} ${start + 5}l4-5 4 5`;
  return <path class={edge.changed ? "changed" : undefined} d={curve + arrow} />;
}

export function Ties({ id }: { id: string }) {
  const route = path`/v1/memory/${id}/graph`;
  const [pages, setPages] = useState(visit().pages.get(route) ?? 1);
  visit().pages.set(route, pages);
  const { data: graph, error } = useGet<Graph>(address(route, { limit: Math.min(12 * 4 ** (pages - 1), 100_000) }));
  const title = t("Connections", "关联");
  if (error) {
    return (
      <Section title={title}>
        <Trouble error={error} />
      </Section>
    );
  }
  if (!graph?.edges.length) return null;
  const outward = graph.edges.filter(({ from }) => from === id);
  const rows = [...outward, undefined, ...graph.edges.filter(({ from }) => from !== id)];
  const middle = outward.length;
  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  const item = (edge: Edge | undefined, at: number) => {
    const node = nodes.get((at < middle ? edge?.to : edge?.from) ?? id);
    if (!node) return null;
    const text = <Excerpt text={node.title ?? node.content} />;
    if (!edge) {
      return (
        <div class="node here">
          <span class="meta">{t("This memory", "这条记忆")}</span>
          {text}
        </div>
      );
    }
    return (
      <a class="node" href={memoryLink(node.id)}>
        <span class="meta">
          <span>{relationName(edge, at < middle)}</span>
          {node.status !== "current" && <Tag>{valueName(node.status)}</Tag>}
          {edge.changed && (
            <Tag tone="warn">{at < middle ? t("Changed since", "已有变化") : t("To check", "待核对")}</Tag>
          )}
        </span>
        {text}
      </a>
    );
  };
  return (
    <Section title={title}>
      <div class="card graph">
        <svg viewBox={`0 0 48 ${rows.length * row}`} aria-hidden="true">
          {rows.map((edge, at) => edge && <Line key={at} edge={edge} at={at} middle={middle} />)}
          <circle cx={left} cy={(middle + 0.5) * row} r={5} />
        </svg>
        <ul>
          {rows.map((edge, at) => (
            <li key={at}>{item(edge, at)}</li>
          ))}
        </ul>
      </div>
      <More pages={{ more: graph.truncated ? () => setPages(pages + 1) : undefined }} />
    </Section>
  );
}
