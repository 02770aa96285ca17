// A message in the corner of the page. It is in a closed shadow root, because it can name the user's server.

import styles from "./notice.css?inline";

export interface Quote {
  caption?: string;
  text: string;
}

export interface Notice {
  /** A `good` or `warn` notice goes by itself. */
  tone: "busy" | "good" | "warn" | "bad";
  text: string;
  quotes?: Quote[];
  link?: { text: string; url: string };
}

const lifetime = 8_000;

let shown: HTMLElement | undefined;

function make<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, properties: Partial<HTMLElementTagNameMap[Tag]>) {
  return Object.assign(document.createElement(tag), properties);
}

export function showNotice({ tone, text, quotes = [], link }: Notice): void {
  const host = make("div", { className: "memoor-notice" });
  const card = make("div", { className: tone, popover: "manual", role: tone === "bad" ? "alert" : "status" });
  card.append(
    make("button", { textContent: "×", ariaLabel: chrome.i18n.getMessage("close"), onclick: () => host.remove() }),
    make("strong", { textContent: "Memoor" }),
    make("p", { textContent: text }),
  );
  for (const quote of quotes) {
    if (quote.caption) card.append(make("p", { textContent: quote.caption }));
    card.append(make("blockquote", { textContent: quote.text }));
  }
  if (link) card.append(make("a", { textContent: link.text, href: link.url, target: "_blank", rel: "noreferrer" }));

  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  const root = host.attachShadow({ mode: "closed" });
  root.adoptedStyleSheets = [sheet];
  root.append(card);
  shown?.remove();
  shown = host;
  // Nothing outside a modal dialog can be clicked.
  (document.querySelector("dialog:modal") ?? document.documentElement).append(host);
  card.showPopover();
  if (tone === "busy" || tone === "bad") return;
  const leave = () => (card.matches(":hover") ? setTimeout(leave, lifetime) : host.remove());
  setTimeout(leave, lifetime);
}
