// The web app's modules look in `localStorage` for the language as they load. A service worker has no such storage.

if (!("localStorage" in globalThis)) Object.assign(globalThis, { localStorage: { getItem: () => null, setItem() {} } });
