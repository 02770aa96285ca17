// The worker's way into a page. Calls go only this way: the extension listens to no message, so a page can start nothing.

import type { PageScript } from "./page/page.ts";
import { Failure } from "./words.ts";

/** Runs a function of the page script, and gives its result. */
export type InPage = <Name extends keyof PageScript>(
  name: Name,
  ...values: Parameters<PageScript[Name]>
) => Promise<Awaited<ReturnType<PageScript[Name]>>>;

/** Chromium tells a page of the access that a key has just granted, and the script can get there first. */
async function inject(tabId: number, retries = 5): Promise<chrome.scripting.InjectionResult[]> {
  try {
    return await chrome.scripting.executeScript({ target: { tabId }, files: ["page.js"] });
  } catch {
    if (retries === 0) throw new Failure("closedPage");
    await new Promise((resolve) => setTimeout(resolve, 100));
    return inject(tabId, retries - 1);
  }
}

/** Puts the page script into a tab. Calls fail once the tab shows another document. */
export async function enter(tabId: number): Promise<InPage> {
  const frames = await inject(tabId);
  const target = { tabId, documentIds: frames.map(({ documentId }) => documentId) };
  return async (name, ...values) => {
    const [frame] = await chrome.scripting
      .executeScript({
        target,
        func: (name: keyof PageScript, values: unknown[]): unknown => Reflect.apply(memoor[name], undefined, values),
        args: [name, values],
      })
      .catch(() => Promise.reject(new Failure("pageLeft")));
    return frame?.result as never;
  };
}
