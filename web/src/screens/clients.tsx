import { useState } from "preact/hooks";

import { send } from "../lib/api.ts";
import { ago, t } from "../lib/language.ts";
import { useAction, useGet } from "../lib/load.ts";
import { domainName, roleName, scopeName } from "../lib/names.ts";
import { status } from "../lib/status.ts";
import { useStore } from "../lib/store.ts";
import type { Client, Schemas } from "../lib/types.ts";
import { Button, Switch } from "../parts/controls.tsx";
import { Icon } from "../parts/icon.tsx";
import { Avatar, LinkRow, Page, Section, Tag } from "../parts/layout.tsx";
import { Await, Empty, Trouble } from "../parts/notices.tsx";
import { ClientSheet } from "./client.tsx";
import { Connections } from "./connections.tsx";
import { SignIns } from "./sign-ins.tsx";

function ClientRow({ client, onOpen }: { client: Client; onOpen: () => void }) {
  const { name, author, role, domains, scopes, last_used_at: used, expires_at: expires } = client;
  const limits = [...(domains ?? []).map(domainName), ...(scopes ?? []).map(scopeName)];
  return (
    <button class="row" onClick={onOpen}>
      <Avatar name={name} />
      <span class="grow">
        <strong>{name}</strong>
        <span class="meta">
          {client.revoked_at ? <Tag tone="bad">{t("Revoked", "已吊销")}</Tag> : <span>{roleName(role)}</span>}
          {expires && Date.parse(expires) < Date.now() && <Tag tone="warn">{t("Expired", "已过期")}</Tag>}
          {author !== name && <span>{t(`Writes as ${author}`, `署名为 ${author}`)}</span>}
          {limits.length > 0 && <span>{limits.join(t(", ", "、"))}</span>}
          <span>{used ? t(`Used ${ago(used)}`, `${ago(used)}用过`) : t("Never used", "从未使用")}</span>
        </span>
      </span>
      <Icon name="next" />
    </button>
  );
}

/** Under `--trust-local`, the client that needs no token. */
function LocalPrograms() {
  if (!useStore(status)?.trust_local) return null;
  return (
    <Section
      title={t("Any program on this machine", "本机的任何程序")}
      tools={<Tag tone="bad">{t("No token", "无需令牌")}</Tag>}
    >
      <div class="card">
        <p>
          {t(
            "Every user and program on the server's machine can read and change your memories, private ones aside, as the client named local.",
            "服务器所在机器上的任何用户和程序，都能以“local”的名义读取和修改你的记忆（私密的除外）。",
          )}
        </p>
        <p class="aside">
          {t(
            "To end that, give each client a token, then start Memoor without --trust-local or the trust_local setting.",
            "要停止：先给每个客户端一个令牌，再去掉 --trust-local 或 trust_local 设置，重新启动 Memoor。",
          )}
        </p>
        <p class="meta">
          <a href="#/memories?client=local">{t("What it wrote", "它写入的记忆")}</a>
          <a href="#/audit?caller=local">{t("What it tried", "它的操作记录")}</a>
        </p>
      </div>
    </Section>
  );
}

function Oversight() {
  const isPaused = useStore(status)?.writes_paused ?? false;
  const action = useAction();
  return (
    <div class="stack">
      <div class="list">
        <Switch
          label={t("Pause all writes", "暂停所有写入")}
          detail={t(
            "Clients can still read. Nothing changes until you resume.",
            "客户端仍可读取，恢复之前不会有任何改动。",
          )}
          value={isPaused}
          onChange={(pause) => action.run(() => send("POST", pause ? "/v1/pause" : "/v1/resume"))}
        />
        <LinkRow
          href="#/audit"
          title={t("Audit log", "审计日志")}
          detail={t("Who tried what, refusals included.", "谁做过什么，包括被拒绝的尝试。")}
        />
      </div>
      <Trouble error={action.error} />
    </div>
  );
}

export function Clients() {
  const loaded = useGet<Schemas["Clients"]>("/v1/clients");
  const [open, setOpen] = useState<{ client?: Client }>();
  const add = (
    <Button look="primary" icon="plus" onClick={() => setOpen({})}>
      {t("Add", "添加")}
    </Button>
  );
  return (
    <Page title={t("Clients", "客户端")} tools={add}>
      <LocalPrograms />
      <Await loaded={loaded}>
        {({ clients }) =>
          clients.length === 0 ? (
            <Empty icon="plug" title={t("No clients yet", "还没有客户端")}>
              <p>
                {t(
                  "Add one for a token, or give an AI app this address:",
                  "添加一个以获取令牌，或把这个地址填进 AI 应用：",
                )}
              </p>
              <code>{location.origin}/mcp</code>
            </Empty>
          ) : (
            <div class="list">
              {clients
                .toSorted((one, other) => Number(!!one.revoked_at) - Number(!!other.revoked_at))
                .map((client) => (
                  <ClientRow key={client.name} client={client} onOpen={() => setOpen({ client })} />
                ))}
            </div>
          )
        }
      </Await>
      <Oversight />
      <SignIns />
      <Connections />
      {open && <ClientSheet client={open.client} onClose={() => setOpen(undefined)} />}
    </Page>
  );
}
