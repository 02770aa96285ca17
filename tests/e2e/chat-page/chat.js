// A chat's page. Its address names the editor, and whether that is in a shadow root.

import * as editors from "./editors.js";

const { document, location } = globalThis;
const fields = new URLSearchParams(location.search);
let place = document.querySelector("main");
if (fields.has("shadow"))
  place = place.attachShadow({ mode: fields.get("shadow") }).appendChild(document.createElement("div"));

const sent = [];
const message = editors[fields.get("editor")](place, () => sent.push(message()));
globalThis.chat = { place, message, sent };
