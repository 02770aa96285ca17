import { type ComponentChildren, Fragment } from "preact";
import { useEffect, useId, useLayoutEffect, useRef } from "preact/hooks";

import { ago, date, t } from "../lib/language.ts";
import { goBack } from "../lib/route.ts";
import { Icon } from "./icon.tsx";

interface Titled {
  title: string;
  children: ComponentChildren;
}

/** Takes the focus when it appears, so that a screen reader says where one has arrived. */
export function Title({ children }: { children: string }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus({ preventScroll: true }), []);
  useEffect(() => void (document.title = `${children} · Memoor`), [children]);
  return (
    <h1 tabindex={-1} ref={heading}>
      {children}
    </h1>
  );
}

export function Page({ title, back, tools, children }: Titled & { back?: string; tools?: ComponentChildren }) {
  return (
    <>
      <header class="page-head">
        {back && (
          <a class="round" href={back} onClick={goBack} aria-label={t("Back", "返回")}>
            <Icon name="back" />
          </a>
        )}
        <Title>{title}</Title>
        {tools}
      </header>
      {children}
    </>
  );
}

export function Section({ title, tools, children }: Titled & { tools?: ComponentChildren }) {
  const id = useId();
  return (
    <section class="stack" aria-labelledby={id}>
      <div class="section-head">
        <h2 id={id}>{title}</h2>
        {tools}
      </div>
      {children}
    </section>
  );
}

/** A row of a list that leads to another screen. */
export function LinkRow({ href, title, detail }: { href: string; title: string; detail: string }) {
  return (
    <a class="row" href={href}>
      <span class="grow">
        <strong>{title}</strong>
        <small>{detail}</small>
      </span>
      <Icon name="next" />
    </a>
  );
}

/** A dialog: a sheet from the bottom of a phone, and a box on a desktop. */
export function Sheet({ title, onClose, children }: Titled & { onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing it before it is removed gives the focus back to whatever opened it.
    return () => element?.close();
  }, []);
  // A sheet that has given way to another was not closed by the owner.
  const closed = () => dialog.current?.isConnected && onClose();
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={closed}>
      <div class="sheet-head">
        <h2 id={id}>{title}</h2>
        <button class="round" aria-label={t("Close", "关闭")} onClick={onClose}>
          <Icon name="close" />
        </button>
      </div>
      <div class="stack">{children}</div>
    </dialog>
  );
}

export function Facts({ facts }: { facts: [name: string, value: ComponentChildren][] }) {
  const known = facts.filter(([, value]) => value);
  if (known.length === 0) return null;
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function Tag({ tone, children }: { tone?: "good" | "warn" | "bad"; children: ComponentChildren }) {
  return <span class={`tag ${tone ?? ""}`}>{children}</span>;
}

export function When({ time }: { time: string | null }) {
  if (!time) return null;
  return (
    <time datetime={time} title={date(time)}>
      {ago(time)}
    </time>
  );
}

/** A client's first letter, in a colour that its name always has. */
export function Avatar({ name }: { name: string }) {
  const letters = Array.from(name);
  const hue = letters.reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 0);
  return (
    <span class="avatar" aria-hidden="true" data-letter={letters[0]?.toUpperCase()} style={{ "--hue": `${hue}` }} />
  );
}
