// Where the user is in the page. An element of a frame belongs to that frame's classes, so `instanceof` is not used.

import type { Phrase } from "../words.ts";

/** Why a command cannot go on. */
export interface Obstacle {
  obstacle: Phrase;
}

export function isA<Tag extends keyof HTMLElementTagNameMap>(
  element: Element,
  tag: Tag,
): element is HTMLElementTagNameMap[Tag] {
  return element.localName === tag;
}

/** The focused element, inside any shadow roots and frames. It is the body if nothing has the focus. */
export function focused(root: DocumentOrShadowRoot = document): HTMLElement | Obstacle {
  const element = (root.activeElement ?? document.documentElement) as HTMLElement;
  if (isA(element, "iframe")) {
    return element.contentDocument ? focused(element.contentDocument) : { obstacle: "otherFrame" };
  }
  if (isA(element, "input") && element.type === "password") return { obstacle: "password" };
  const shadow = "innerText" in element && chrome.dom.openOrClosedShadowRoot(element);
  return shadow && shadow.activeElement ? focused(shadow) : element;
}

export function isObstacle(found: object): found is Obstacle {
  return Object.hasOwn(found, "obstacle");
}

/** The page is named by its host alone, since the rest of its address can hold secrets. */
export function readSelection(): { text: string; site: string } | Obstacle {
  const element = focused();
  if (isObstacle(element)) return element;
  const text = element.ownerDocument.getSelection()?.toString().trim();
  return text ? { text, site: location.hostname } : { obstacle: "noSelection" };
}
