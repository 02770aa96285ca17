import { useState } from "preact/hooks";

import { send } from "../lib/api.ts";
import { ago, t } from "../lib/language.ts";
import { useAction, useLive } from "../lib/load.ts";
import { domainName, roleName, scopeName } from "../lib/names.ts";
import { status } from "../lib/status.ts";
import { useStore } from "../lib/store.ts";
import type { Client, Schemas } from "../lib/types.ts";
import { Button, Switch } from "../parts/controls.tsx";
import { Icon } from "../parts/icon.tsx";
import { Avatar, LinkRow, Page, Section, Tag } from "../parts/layout.tsx";
import { Await, Trouble } from "../parts/notices.tsx";
import { ClientLinks, ClientSheet } from "./client.tsx";
import { Connections } from "./connections.tsx";
import { SignIns } from "./sign-ins.tsx";

/** Whether it is an AI that has got through. An owner's token is for the owner's own tools. */
export const isConnected = ({ last_used_at, revoked_at, role }: Client) =>
  last_used_at !== null && !revoked_at && role !== "owner";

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
        <ClientLinks author="local" />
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
          href="#/reads"
          title={t("Who read what", "谁读过什么")}
          detail={t("The memories that each chat was given.", "每次对话拿到了哪些记忆。")}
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
  const loaded = useLive<Schemas["Clients"]>("/v1/clients");
  /** The name of the client whose sheet is open, or empty for a new one. */
  const [open, setOpen] = useState<string>();
  const opened = loaded.data?.clients.find(({ name }) => name === open);
  const add = (
    <Button look="primary" icon="plus" onClick={() => setOpen("")}>
      {t("Add", "添加")}
    </Button>
  );
  return (
    <Page title={t("Clients", "客户端")} tools={add}>
      <LocalPrograms />
      <Await loaded={loaded}>
        {({ clients }) => (
          <div class="list">
            {clients
              .toSorted((one, other) => Number(!!one.revoked_at) - Number(!!other.revoked_at))
              .map((client) => (
                <ClientRow key={client.name} client={client} onOpen={() => setOpen(client.name)} />
              ))}
            <LinkRow
              href="#/connect"
              title={t("Connect an AI", "连接 AI")}
              detail={t("Steps for ChatGPT, Claude, DeepSeek and more.", "ChatGPT、Claude、DeepSeek 等的连接步骤。")}
            />
          </div>
        )}
      </Await>
      <Oversight />
      <SignIns />
      <Connections />
      {(open === "" || opened) && <ClientSheet client={opened} onClose={() => setOpen(undefined)} />}
    </Page>
  );
}
