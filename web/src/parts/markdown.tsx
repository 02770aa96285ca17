import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import { type Chunk, chunksOf } from "../lib/markdown/chunks.ts";
import { plainText } from "../lib/markdown/plain.ts";
import { visit } from "../lib/route.ts";
import { type Passage, Rendering } from "./markdown-tokens.tsx";

/** How many chunks are rendered before the browser gets a turn. */
const chunksAtOnce = 3;

function NoteChunk(props: { chunk: Chunk; isDue: boolean; from?: string; marked?: Passage }) {
  const { chunk, from, marked } = props;
  const { start, text, opening } = chunk;
  const isMarked = marked !== undefined && marked[0] < start + text.length && marked[1] > start;
  const [isNear, setNear] = useState(false);
  const isDue = props.isDue || isMarked || isNear;
  const content = useMemo(() => {
    const shift = opening.length - start;
    const own: Passage | undefined = isMarked ? [Math.max(marked[0], start) + shift, marked[1] + shift] : undefined;
    return isDue && new Rendering(opening + text, from, own).render();
  }, [chunk, from, isDue, ...(marked ?? [0, 0])]);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isDue || !box.current) return undefined;
    const watcher = new IntersectionObserver((seen) => setNear(seen.some((one) => one.isIntersecting)));
    watcher.observe(box.current);
    return () => watcher.disconnect();
  }, [isDue]);
  const look = !isDue ? "unread" : start > 0 && !isMarked ? "later" : "";
  return (
    <div ref={box} class={`markdown ${look}`}>
      {content}
    </div>
  );
}

/** `from` is the id of the memory that has the text. The page opens at the `marked` passage. */
export function Markdown({ text, from, marked }: { text: string; from?: string; marked?: Passage }) {
  const chunks = useMemo(() => chunksOf(text), [text]);
  const [due, setDue] = useState(chunksAtOnce);
  useEffect(() => {
    const timer = due < chunks.length ? setTimeout(() => setDue(due + chunksAtOnce)) : undefined;
    return () => clearTimeout(timer);
  }, [due, chunks]);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // After Back, the page returns to where it was left.
    if (visit().scroll === 0) box.current?.querySelector("mark")?.scrollIntoView();
  }, [marked?.[0]]);
  return (
    <div class="note" ref={box}>
      {chunks.map((chunk, at) => (
        <NoteChunk key={at} chunk={chunk} isDue={at < due} from={from} marked={marked} />
      ))}
    </div>
  );
}

/** How many characters fit in an excerpt's lines on a phone, at least, and how many come before a word that is sought. */
const [surelyShown, lead] = [50, 20];

function startingNear(words: string, query: string): string {
  const lower = words.toLowerCase();
  const places = query.split(/\s+/).map((word) => lower.indexOf(word.toLowerCase()));
  const at = Math.min(...places.filter((place) => place >= 0));
  if (at < surelyShown || at === Infinity) return words;
  const before = Array.from(words.slice(0, at)).slice(-lead).join("");
  return `…${before.replace(/^[!-~]* /, "")}${words.slice(at)}`;
}

/** The first lines without their markup, or those where a word of `query` first occurs. */
export function Excerpt({ text, short, query = "" }: { text: string; short?: boolean; query?: string }) {
  const words = useMemo(() => startingNear(plainText(text.slice(0, query ? 2_000 : 400)), query), [text, query]);
  return <span class={short ? "clamp short" : "clamp"}>{words}</span>;
}
