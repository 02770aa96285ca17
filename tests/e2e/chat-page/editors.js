// The kinds of box that web chats are written with. Each function mounts one and calls `send` on Enter, as chats do.
// It gives a function that reads the message from the editor's own model. Changes that come close together are not
// merged into one step of undo, since a test is faster than a person.

import { createEmptyHistoryState, registerHistory } from "@lexical/history";
import { registerPlainText } from "@lexical/plain-text";
import { registerRichText } from "@lexical/rich-text";
import { $getRoot, COMMAND_PRIORITY_HIGH, createEditor, KEY_ENTER_COMMAND } from "lexical";
import { baseKeymap } from "prosemirror-commands";
import { history, undo } from "prosemirror-history";
import { keymap } from "prosemirror-keymap";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import Quill from "quill";
import { createElement, useState } from "react";
import { createRoot } from "react-dom/client";

function add(place, tag, properties) {
  const element = Object.assign(place.ownerDocument.createElement(tag), properties);
  element.style.cssText = "display: block; width: 600px; min-height: 200px; white-space: pre-wrap";
  return place.appendChild(element);
}

const onEnter = (send) => (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  send();
};

export function textarea(place, send) {
  const box = add(place, "textarea", { onkeydown: onEnter(send) });
  return () => box.value;
}

export function contenteditable(place, send) {
  const box = add(place, "div", { contentEditable: true, role: "textbox", onkeydown: onEnter(send) });
  return () => box.innerText;
}

export function react(place, send) {
  let state;
  function Box() {
    const [value, setValue] = useState("");
    state = value;
    const onChange = (event) => setValue(event.target.value);
    return createElement("textarea", { value, onChange, onKeyDown: onEnter(send) });
  }
  createRoot(add(place, "div")).render(createElement(Box));
  return () => state;
}

export function prosemirror(place, send) {
  const enter = () => (send(), true);
  const plugins = [
    history({ newGroupDelay: 1 }),
    keymap({ "Mod-z": undo, Enter: enter, "Shift-Enter": baseKeymap.Enter }),
    keymap(baseKeymap),
  ];
  const view = new EditorView(add(place, "div"), {
    state: EditorState.create({ schema, plugins }),
    attributes: { role: "textbox" },
  });
  return () => view.state.doc.textBetween(0, view.state.doc.content.size, "\n");
}

const lexical = (register) => (place, send) => {
  const editor = createEditor({ onError: globalThis.reportError });
  editor.setRootElement(add(place, "div", { contentEditable: true, role: "textbox" }));
  register(editor);
  registerHistory(editor, createEmptyHistoryState(), 300);
  editor.registerCommand(KEY_ENTER_COMMAND, (event) => (onEnter(send)(event), !event.shiftKey), COMMAND_PRIORITY_HIGH);
  return () => editor.read(() => $getRoot().getTextContent());
};

export const lexicalRich = lexical(registerRichText);
export const lexicalPlain = lexical(registerPlainText);

export function quill(place, send) {
  const bindings = { send: { key: "Enter", handler: () => (send(), false) } };
  const editor = new Quill(add(place, "div"), { modules: { keyboard: { bindings }, history: { delay: 0 } } });
  editor.root.role = "textbox";
  return () => editor.getText();
}
