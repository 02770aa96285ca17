import type { ComponentChildren } from "preact";

import type { Pages } from "../lib/load.ts";
import { Section } from "./layout.tsx";
import { More, Trouble } from "./notices.tsx";

interface Props<T> {
  title: string;
  /** The title if the list could not be loaded. */
  failure: string;
  pages: Pages<T>;
  children: (items: T[]) => ComponentChildren;
}

/** A section that is left out if its list is empty, but not if its list failed to load. */
export function Listed<T>({ title, failure, pages, children }: Props<T>) {
  // The banner already says that the server is out of reach.
  if (pages.error && pages.error.code !== "offline") {
    return (
      <Section title={failure}>
        <Trouble error={pages.error} />
      </Section>
    );
  }
  if (!pages.data?.length) return null;
  return (
    <Section title={title}>
      {children(pages.data)}
      <More pages={pages} />
    </Section>
  );
}
