import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";

import { reachable, signedOut } from "./lib/api.ts";
import { language, locale, t } from "./lib/language.ts";
import { restoreScroll, type Route, route, visit } from "./lib/route.ts";
import { status, useWaiting } from "./lib/status.ts";
import { useStore } from "./lib/store.ts";
import { isAway, zoneName } from "./lib/zone.ts";
import { Icon, type IconName } from "./parts/icon.tsx";
import { Notice } from "./parts/notices.tsx";
import { Toast } from "./parts/toast.tsx";
import { Audit } from "./screens/audit.tsx";
import { Chat } from "./screens/chat.tsx";
import { Clients } from "./screens/clients.tsx";
import { Connect } from "./screens/connect.tsx";
import { Consent } from "./screens/consent.tsx";
import { Export } from "./screens/export.tsx";
import { Import } from "./screens/import.tsx";
import { LinkPage } from "./screens/link.tsx";
import { Memories } from "./screens/memories.tsx";
import { MemoryPage } from "./screens/memory.tsx";
import { ProfilePage } from "./screens/profile.tsx";
import { ProjectPage, Projects } from "./screens/project.tsx";
import { ReadPage } from "./screens/read.tsx";
import { ReadLog } from "./screens/reads.tsx";
import { Review } from "./screens/review.tsx";
import { Share, ShareBanner } from "./screens/share.tsx";
import { SignIn } from "./screens/sign-in.tsx";
import { Opening, Start } from "./screens/start.tsx";
import { StatusPage } from "./screens/status.tsx";
import { Tidy } from "./screens/tidy.tsx";

/** The screen for a route, and the tab that it belongs under. */
function screenFor({ screen, id, fields }: Route): [tab: string, screen: ComponentChildren] {
  switch (screen) {
    case "memories":
      return ["memories", <Memories fields={fields} />];
    case "memory":
      return ["memories", <MemoryPage key={id} id={id} fields={fields} />];
    case "link":
      return ["memories", <LinkPage key={String(fields)} fields={fields} />];
    case "profile":
      return ["memories", <ProfilePage fields={fields} />];
    case "project":
      return ["memories", id ? <ProjectPage key={id} name={id} /> : <Projects />];
    case "start":
      return ["memories", <Start />];
    case "connect":
      return ["clients", <Connect name={id} />];
    case "reads":
      return ["clients", id ? <ReadPage key={id} number={id} /> : <ReadLog fields={fields} />];
    case "":
      return ["", <Opening />];
    case "import":
      return ["status", <Import />];
    case "export":
      return ["status", <Export />];
    case "chat":
      return ["chat", <Chat />];
    case "share":
      return ["chat", <Share isMissed={id === "missed"} />];
    case "clients":
      return ["clients", <Clients />];
    case "audit":
      return ["clients", <Audit caller={fields.get("caller") ?? ""} />];
    case "status":
      return ["status", <StatusPage />];
    case "tidy":
      return ["review", <Tidy />];
    default:
      return ["review", <Review />];
  }
}

function Tabs({ current }: { current: string }) {
  const waiting = useWaiting();
  useLayoutEffect(() => {
    if ("setAppBadge" in navigator) navigator.setAppBadge(waiting).catch(() => undefined);
  }, [waiting]);
  const tabs: [string, IconName, string][] = [
    ["review", "inbox", t("Review", "审核")],
    ["memories", "book", t("Memories", "记忆")],
    ["chat", "chat", t("Any chat", "对话")],
    ["clients", "plug", t("Clients", "客户端")],
    ["status", "pulse", t("Status", "状态")],
  ];
  return (
    <nav class="tabs" aria-label={t("Main", "主导航")}>
      <span class="brand">
        <img src="/icon.svg" alt="" />
        Memoor
      </span>
      {tabs.map(([name, icon, label]) => (
        <a key={name} href={`#/${name}`} aria-current={name === current ? "page" : undefined}>
          <Icon name={icon} />
          {label}
          {name === "review" && waiting > 0 && <span class="badge">{waiting > 99 ? "99+" : waiting}</span>}
        </a>
      ))}
    </nav>
  );
}

function Banners() {
  const isReachable = useStore(reachable);
  const now = useStore(status);
  return (
    <div class="banners" role="status">
      {!isReachable && (
        <Notice>
          {t(
            "Memoor is out of reach. What you paste is kept here until it is back.",
            "暂时连不上 Memoor。你粘贴的内容会留在本机，恢复连接后再发送。",
          )}
        </Notice>
      )}
      {isReachable && now?.trust_local && (
        <Notice>
          <a href="#/clients">
            {t(
              "--trust-local is on: any program on this machine can read and write with no token.",
              "已开启 --trust-local：本机的任何程序不带令牌就能读写。",
            )}
          </a>
        </Notice>
      )}
      {isReachable && now?.writes_paused && (
        <Notice>
          <a href="#/clients">{t("All writes are paused.", "所有写入已暂停。")}</a>
        </Notice>
      )}
      <ShareBanner />
    </div>
  );
}

function Screens() {
  const at = useStore(route);
  const isOut = useStore(signedOut);
  useLayoutEffect(restoreScroll, [visit(), at.screen, at.id]);
  if (at.screen === "sign-in") return <SignIn key={at.id} code={at.id} />;
  if (isOut) return <SignIn />;
  if (at.screen === "consent") return <Consent key={at.id} id={at.id} />;
  const [tab, screen] = screenFor(at);
  return (
    <div class="shell">
      <Tabs current={tab} />
      <main>
        <Banners />
        {screen}
        {isAway() && (
          <p class="aside">
            {t(
              `Dates and times are in the server's zone, ${zoneName.value}.`,
              `日期和时间按服务器的时区（${zoneName.value}）显示。`,
            )}
          </p>
        )}
        <Toast />
      </main>
    </div>
  );
}

export function App() {
  const chosen = useStore(language);
  useStore(zoneName);
  useLayoutEffect(() => void (document.documentElement.lang = locale()), [chosen]);
  return <Screens />;
}
