// Runs a command when the user presses its key, its button or its menu item. Only that opens a tab to the extension.

import { addNotes } from "./add-notes.ts";
import type { Notice } from "./page/notice.ts";
import { saveSelection } from "./save-selection.ts";
import { readSettings } from "./settings.ts";
import { enter, type InPage } from "./tab.ts";
import { Failure, messageOf, say } from "./words.ts";

async function perform(command: string, inPage: InPage): Promise<Notice> {
  const { pairing, instructions } = await readSettings();
  if (!pairing) {
    await chrome.runtime.openOptionsPage();
    throw new Failure("notPaired");
  }
  return command === "addNotes" ? addNotes(inPage, pairing, instructions) : saveSelection(inPage, pairing);
}

/** For a page that cannot show a notice. With no text, the button is as usual again. */
async function markButton(tabId: number, text?: string): Promise<void> {
  await chrome.action.setTitle({ tabId, title: text ?? say("addNotes") });
  await chrome.action.setBadgeText({ tabId, text: text ? "!" : "" });
}

async function run(command: string, tabId: number): Promise<void> {
  const inPage = await enter(tabId);
  await markButton(tabId);
  // A second press while the command runs in that tab does nothing.
  const notice = await navigator.locks
    .request(`${command} ${tabId}`, { ifAvailable: true }, async (lock) => lock && (await perform(command, inPage)))
    .catch((error): Notice => ({ tone: "bad", text: messageOf(error) }));
  if (notice) await inPage("showNotice", notice);
}

function start(command: string, tab?: chrome.tabs.Tab): void {
  const tabId = tab?.id;
  if (tabId !== undefined) void run(command, tabId).catch((error) => markButton(tabId, messageOf(error)));
}

chrome.commands.onCommand.addListener(start);
chrome.action.onClicked.addListener((tab) => start("addNotes", tab));
chrome.contextMenus.onClicked.addListener(({ menuItemId }, tab) => start(String(menuItemId), tab));

chrome.runtime.onInstalled.addListener(({ reason }) => {
  chrome.contextMenus.removeAll(() => {
    chrome.contextMenus.create({ id: "addNotes", title: say("addNotes"), contexts: ["editable"] });
    chrome.contextMenus.create({ id: "saveSelection", title: say("saveSelection"), contexts: ["selection", "action"] });
  });
  if (reason === "install") void chrome.runtime.openOptionsPage();
});
