// The two kinds of box that a message is written in. Each is changed as a user would change it, so that its editor
// updates its own model and can undo the change. Neither presses a key, so nothing is sent.

import { focused, isA, isObstacle, type Obstacle } from "./focus.ts";

export interface Box {
  element: HTMLElement;
  /** The most characters that it takes. */
  capacity: number;
  text(): string;
  /** Selects the text that `pattern` matches, or with none puts the caret at the end. */
  select(pattern?: RegExp): void;
  /** Puts `text` in place of the selection. */
  insert(text: string): void;
}

/** `execCommand` is deprecated, but nothing else edits a box and keeps the browser's undo. */
function type(element: HTMLElement, text: string): void {
  element.ownerDocument.execCommand("insertText", false, text);
}

function textArea(element: HTMLTextAreaElement): Box {
  return {
    element,
    capacity: element.maxLength < 0 ? Infinity : element.maxLength,
    text: () => element.value,
    select(pattern) {
      const found = pattern?.exec(element.value);
      const start = found?.index ?? element.value.length;
      element.setSelectionRange(start, start + (found?.[0].length ?? 0));
    },
    insert: (text) => type(element, text),
  };
}

function textNodesOf(element: HTMLElement): Text[] {
  const walker = element.ownerDocument.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  return nodes;
}

/** The node that holds a character of the nodes' joined text, and the character's place in it. */
function placeOf(nodes: Text[], index: number): [Text, number] {
  for (const node of nodes) {
    if (index < node.length) return [node, index];
    index -= node.length;
  }
  throw new RangeError("The text is shorter than that.");
}

function richText(element: HTMLElement): Box {
  return {
    element,
    capacity: Infinity,
    text: () => element.innerText,
    select(pattern) {
      const selection = element.ownerDocument.getSelection();
      const nodes = textNodesOf(element);
      const found = pattern?.exec(nodes.map(({ data }) => data).join(""));
      if (!found) return selection?.modify("move", "forward", "documentboundary");
      const [last, offset] = placeOf(nodes, found.index + found[0].length - 1);
      selection?.setBaseAndExtent(...placeOf(nodes, found.index), last, offset + 1);
    },
    // An editor with a model of its own takes a paste, and cancels the event. A bare `contenteditable` ignores it.
    insert(text) {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      const paste = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
      if (element.dispatchEvent(paste)) type(element, text);
    },
  };
}

export function focusedBox(): Box | Obstacle {
  const element = focused();
  if (isObstacle(element)) return element;
  const isVisible = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  if (!isVisible || !element.matches(":read-write")) return { obstacle: "noBox" };
  if (isA(element, "input")) return { obstacle: "oneLine" };
  return isA(element, "textarea") ? textArea(element) : richText(element);
}
