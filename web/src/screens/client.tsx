import { useState } from "preact/hooks";

import { address, path, send } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import type { Client, Limits, Privacy, Role, Schemas } from "../lib/types.ts";
import { dayOf } from "../lib/zone.ts";
import { Button, Copyable, Footer, Form, Input, Switch } from "../parts/controls.tsx";
import { Sheet } from "../parts/layout.tsx";
import { LimitsChoice, limitsToSend, usualLimits } from "../parts/limits.tsx";
import { announce } from "../parts/toast.tsx";

const oauthRoles: Role[] = ["read", "propose", "add", "write"];
const oauthCeilings: Privacy[] = ["public", "internal", "sensitive"];

type Grant = Schemas["Grant"];

interface Props {
  client?: Client;
  onGrant: (grant: Grant) => void;
  onClose: () => void;
}

function LimitsForm({ client, onGrant, onClose }: Props) {
  const [name, setName] = useState("");
  const [limits, setLimits] = useState<Limits>(client ?? usualLimits);
  const [profile, setProfile] = useState(client?.profile ?? true);
  const [expires, setExpires] = useState<string>();
  const action = useAction();
  const save = async () => {
    const fields = { ...limitsToSend(limits), profile, expires: expires === "" ? null : expires };
    if (!client) return onGrant(await send<Grant>("POST", "/v1/clients", { name, ...fields }));
    await send("PATCH", path`/v1/clients/${client.name}`, fields);
    announce(t("Saved", "已保存"));
    onClose();
  };
  return (
    <Form action={action} submit={save}>
      {!client && (
        <Input
          label={t("Name", "名称")}
          placeholder="claude-desktop"
          autocapitalize="off"
          required
          autofocus
          value={name}
          onChange={setName}
        />
      )}
      <LimitsChoice
        limits={limits}
        // An owner's ceiling is not one to carry over to a lesser role.
        onChange={(next) => setLimits(limits.role === "owner" ? { ...next, privacy: usualLimits.privacy } : next)}
        roles={client?.oauth ? oauthRoles : [...oauthRoles, "owner"]}
        ceilings={client?.oauth ? oauthCeilings : [...oauthCeilings, "no-upload"]}
      />
      <div class="list">
        <Switch
          label={t("Give it the profile", "向它提供画像")}
          detail={t(
            "Its chats start with who you are and how you like answers.",
            "它的对话一开始就知道你是谁、喜欢怎样的回答。",
          )}
          value={profile}
          onChange={setProfile}
        />
      </div>
      <Input
        label={t("Expires (never, if empty)", "到期日（留空即永久）")}
        type="date"
        value={expires ?? dayOf(client?.expires_at ?? "")}
        onChange={setExpires}
      />
      <Footer action={action}>
        <Button look="primary" busy={action.busy}>
          {client ? t("Save", "保存") : t("Create", "创建")}
        </Button>
      </Footer>
    </Form>
  );
}

/** Neither can be taken back, so each asks once more. */
function Lockout({ client: { name, revoked_at }, onGrant, onClose }: Props & { client: Client }) {
  const [asking, setAsking] = useState<"revoke" | "rotate">();
  const action = useAction();
  const revoke = async () => {
    await send("DELETE", path`/v1/clients/${name}`);
    announce(t(`${name} is locked out`, `已吊销 ${name}`));
    onClose();
  };
  const rotate = () => send<Grant>("POST", path`/v1/clients/${name}/rotate`).then(onGrant);
  if (revoked_at)
    return <p class="aside">{t("It was revoked, and can do nothing.", "它已被吊销，无法再做任何事。")}</p>;
  return (
    <>
      {asking && <p role="alert">{t("Its present token stops working at once.", "它现在的令牌会立即失效。")}</p>}
      <Footer action={action}>
        <Button onClick={() => setAsking(asking ? undefined : "rotate")}>
          {asking ? t("Cancel", "取消") : t("New token", "更换令牌")}
        </Button>
        <Button
          look="danger"
          busy={action.busy}
          onClick={() => (asking ? action.run(asking === "revoke" ? revoke : rotate) : setAsking("revoke"))}
        >
          {asking === "rotate"
            ? t("Replace it now", "立即更换")
            : asking
              ? t("Revoke it now", "立即吊销")
              : t("Revoke", "吊销")}
        </Button>
      </Footer>
    </>
  );
}

export function ClientSheet({ client, onClose }: Omit<Props, "onGrant">) {
  const [grant, setGrant] = useState<Grant>();
  if (grant) {
    return (
      <Sheet title={t("Its token", "它的令牌")} onClose={onClose}>
        <p class="aside">{t("Copy it now. It is shown only this once.", "请现在复制，它只显示这一次。")}</p>
        <Copyable label={t("Token", "令牌")} text={grant.token} />
      </Sheet>
    );
  }
  return (
    <Sheet title={client?.name ?? t("New client", "新的客户端")} onClose={onClose}>
      {client && (
        <>
          <p class="meta">
            <a href={address("#/memories", { client: client.author })}>{t("What it wrote", "它写入的记忆")}</a>
            <a href={address("#/audit", { caller: client.author })}>{t("What it tried", "它的操作记录")}</a>
          </p>
          <Lockout client={client} onGrant={setGrant} onClose={onClose} />
        </>
      )}
      {!client?.revoked_at && <LimitsForm client={client} onGrant={setGrant} onClose={onClose} />}
    </Sheet>
  );
}
