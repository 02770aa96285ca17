// The extension's own page, where it is paired.

import "../../web/src/styles/base.css";
import "../../web/src/styles/layout.css";
import "../../web/src/styles/controls.css";
import "../../web/src/styles/content.css";

import { render } from "preact";
import { useState } from "preact/hooks";

import { pair } from "./pairing.ts";
import { readSettings, type Settings } from "./settings.ts";
import { messageOf, say } from "./words.ts";

function PairingForm({ pairing }: Settings) {
  const [line, setLine] = useState("");
  const [problem, setProblem] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    setProblem("");
    pair(line).then(
      () => setLine(""),
      (error) => setProblem(messageOf(error)),
    );
  };
  return (
    <form class="card" onSubmit={submit}>
      <h2 aria-live="polite">{pairing ? say("paired", pairing.origin, pairing.client) : say("unpaired")}</h2>
      <p>{say(pairing ? "howToPairAgain" : "howToPair")}</p>
      <label class="field">
        <span>{say("pairingLine")}</span>
        <input
          type="text"
          autocomplete="off"
          spellcheck={false}
          placeholder="http://127.0.0.1:8001/#token=…"
          value={line}
          onInput={(event) => setLine(event.currentTarget.value)}
        />
      </label>
      {problem && (
        <p class="notice bad" role="alert">
          {problem}
        </p>
      )}
      <div class="actions">
        {pairing && (
          <button class="button" type="button" onClick={() => void chrome.storage.local.remove("pairing")}>
            {say("unpair")}
          </button>
        )}
        <button class="button primary" disabled={!line.trim()}>
          {say("pair")}
        </button>
      </div>
    </form>
  );
}

function Options({ settings, commands }: { settings: Settings; commands: chrome.commands.Command[] }) {
  return (
    <main class="doorway">
      <img src="/icon.png" alt="" style={{ borderRadius: "23%" }} />
      <h1>Memoor</h1>
      <p class="lead">{say("description")}</p>
      <PairingForm pairing={settings.pairing} />
      <div class="card">
        {commands.map(({ description, shortcut }) => (
          <p>
            <strong>{shortcut || say("noKey")}</strong> {description}
          </p>
        ))}
        <small>{say("howToUse")}</small>
        <button class="button" onClick={() => void chrome.tabs.create({ url: "chrome://extensions/shortcuts" })}>
          {say("changeKeys")}
        </button>
      </div>
      <div class="card">
        <label class="row" style={{ padding: 0 }}>
          <span class="grow">
            <strong>{say("instructions")}</strong>
            <small>{say("instructionsDetail")}</small>
          </span>
          <input
            type="checkbox"
            role="switch"
            checked={settings.instructions}
            onChange={(event) => void chrome.storage.local.set({ instructions: event.currentTarget.checked })}
          />
        </label>
      </div>
    </main>
  );
}

async function draw(): Promise<void> {
  const commands = (await chrome.commands.getAll()).filter(({ description }) => description);
  render(<Options settings={await readSettings()} commands={commands} />, document.body);
}

document.documentElement.lang = say("language");
chrome.storage.local.onChanged.addListener(() => void draw());
addEventListener("focus", () => void draw());
void draw();
