import { useState } from "preact/hooks";

import { call, path, send, signedOut } from "../lib/api.ts";
import { clearAllDrafts } from "../lib/drafts.ts";
import { date, t } from "../lib/language.ts";
import { useAction, useLive } from "../lib/load.ts";
import { pastes } from "../lib/pastes.ts";
import type { Schemas } from "../lib/types.ts";
import { Button, Copyable } from "../parts/controls.tsx";
import { Section, Sheet, Tag, When } from "../parts/layout.tsx";
import { Await, Notice, Trouble } from "../parts/notices.tsx";
import { QrCode } from "../parts/qr-code.tsx";

type SignIn = Schemas["SignIn"];

type Link = Schemas["SignInLink"];

function Pairing({ link, onClose }: { link: Link; onClose: () => void }) {
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(new URL(link.url).hostname);
  const until = date(link.expires_at);
  return (
    <Sheet title={t("Pair a phone", "配对手机")} onClose={onClose}>
      <QrCode text={link.url} label={t("QR code of the sign-in link", "登录链接的二维码")} />
      <p class="aside">
        {t(
          `Scan it with the phone's camera. It signs in one device, until ${until}.`,
          `用手机相机扫描。只能登录一台设备，${until} 前有效。`,
        )}
      </p>
      {isLocal && (
        <Notice>
          {t(
            "Only this computer can open this address. For a phone, start Memoor with ",
            "这个地址只有本机能打开。要在手机上使用，启动 Memoor 时请加上 ",
          )}
          <code>--public-url</code>
          {t(".", "。")}
        </Notice>
      )}
      <Copyable label={t("Sign-in link", "登录链接")} text={link.url} />
    </Sheet>
  );
}

export function SignIns() {
  const loaded = useLive<Schemas["SignIns"]>("/v1/sign-ins");
  const [link, setLink] = useState<Link>();
  const action = useAction();
  const end = async ({ id, current }: SignIn) => {
    await send("DELETE", path`/v1/sign-ins/${id}`);
    if (!current) return;
    pastes.value = [];
    clearAllDrafts();
    signedOut.value = true;
  };
  const pair = (
    <Button
      look="quiet"
      icon="phone"
      onClick={() => action.run(() => call<Link>("POST", "/v1/sign-in-links").then(setLink))}
    >
      {t("Pair a phone", "配对手机")}
    </Button>
  );
  return (
    <Section title={t("Your devices", "你的设备")} tools={pair}>
      <Trouble error={action.error} />
      <Await loaded={loaded}>
        {({ sign_ins }) => (
          <ul class="list">
            {sign_ins.map((one) => (
              <li key={one.id} class="row">
                <span class="grow">
                  <strong>{one.name || t("Browser", "浏览器")}</strong>
                  <span class="meta">
                    {one.current ? (
                      <Tag tone="good">{t("This device", "本设备")}</Tag>
                    ) : (
                      <When time={one.last_used_at ?? one.created_at} />
                    )}
                  </span>
                </span>
                <Button busy={action.busy} onClick={() => action.run(() => end(one))}>
                  {t("Sign out", "退出登录")}
                </Button>
              </li>
            ))}
          </ul>
        )}
      </Await>
      {link && <Pairing link={link} onClose={() => setLink(undefined)} />}
    </Section>
  );
}
