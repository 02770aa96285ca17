import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";

import { call, generation, signedOut } from "../lib/api.ts";
import { language, t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import { replaceRoute, route } from "../lib/route.ts";
import { useStore } from "../lib/store.ts";
import { Button, Footer, Form, Input } from "../parts/controls.tsx";
import { Title } from "../parts/layout.tsx";

/** A page on its own, without the app's tabs. */
export function Doorway({ title, children }: { title: string; children: ComponentChildren }) {
  const isChinese = language.value === "zh";
  return (
    <main class="doorway">
      <img src="/icon.svg" alt="" />
      <Title>{title}</Title>
      {children}
      <Button look="quiet" onClick={() => (language.value = isChinese ? "en" : "zh")}>
        <span lang={isChinese ? "en" : "zh-CN"}>{isChinese ? "English" : "中文"}</span>
      </Button>
    </main>
  );
}

/** Enough to tell one's devices apart in the list of sign-ins. */
function deviceName(): string {
  const first = (...names: string[]) => names.find((name) => navigator.userAgent.includes(name));
  const browser = first("Edg", "Firefox", "Chrome", "Safari")?.replace("Edg", "Edge");
  return [first("iPhone", "iPad", "Android", "Mac", "Windows", "Linux"), browser].filter(Boolean).join(" ");
}

async function signIn(code: string): Promise<void> {
  await call("POST", "/v1/sign-ins", { code, name: deviceName() || undefined });
  signedOut.value = false;
  // Any other place, such as a request for consent, is where the owner wanted to be.
  if (route.value.screen === "sign-in") replaceRoute("#/");
  generation.value++;
}

export function SignIn({ code }: { code?: string }) {
  const [link, setLink] = useState("");
  const action = useAction();
  useEffect(() => {
    if (code) action.run(() => signIn(code));
  }, []);
  // A browser that is signed in already has no need of a link that turns out to be spent.
  const isIn = !useStore(signedOut);
  useEffect(() => {
    if (code && action.error && isIn) replaceRoute("#/");
  }, [action.error, isIn]);
  if (code && !action.error && !link) return null;
  return (
    <Doorway title={t("Sign in to Memoor", "登录 Memoor")}>
      <p class="lead">
        {route.value.screen === "consent"
          ? t("An app wants to connect. Sign in to decide.", "有应用请求连接，请先登录再决定。")
          : t("One memory for every AI you use.", "你的所有 AI，共用一份记忆。")}
      </p>
      <div class="card">
        <ul class="ways">
          <li>
            {t("Where Memoor runs, type ", "在运行 Memoor 的电脑上执行 ")}
            <code>memoor login</code>
            {t(" and open its link.", "，打开它给出的链接。")}
          </li>
          <li>
            {t(
              "Or, on a device that is signed in, choose Clients, then Pair a phone.",
              "或在已登录的设备上打开「客户端」，选择「配对手机」。",
            )}
          </li>
        </ul>
        <Form action={action} submit={() => signIn(link.trim().split("/").at(-1) ?? "")}>
          <Input
            label={t("Sign-in link", "登录链接")}
            placeholder={t("Paste it here", "粘贴到这里")}
            autocapitalize="off"
            required
            value={link}
            onChange={setLink}
          />
          <Footer action={action}>
            <Button look="primary" busy={action.busy}>
              {t("Sign in", "登录")}
            </Button>
          </Footer>
        </Form>
      </div>
    </Doorway>
  );
}
