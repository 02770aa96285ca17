import "./styles/base.css";
import "./styles/layout.css";
import "./styles/controls.css";
import "./styles/content.css";
import "./styles/graph.css";
import "./styles/note.css";
import "./styles/guide.css";
import "./styles/review.css";

import { render } from "preact";

import { App } from "./app.tsx";
import { collectShares } from "./lib/shares.ts";
import { followStatus } from "./lib/status.ts";
import { ignoreSecondTaps } from "./lib/taps.ts";
import { followTheme } from "./lib/theme.ts";

followTheme();
followStatus();
void collectShares();
ignoreSecondTaps();
render(<App />, document.body.appendChild(document.createElement("div")));

// Browsers offer service workers only over HTTPS and on loopback.
if (import.meta.env.PROD && "serviceWorker" in navigator) void navigator.serviceWorker.register("/worker.js");
