import { useState } from "preact/hooks";

import { address, path, send } from "../lib/api.ts";
import { useDraft } from "../lib/drafts.ts";
import { t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import { scopeName } from "../lib/names.ts";
import type { Client, Limits, Privacy, Role, Schemas } from "../lib/types.ts";
import { dayOf } from "../lib/zone.ts";
import { Button, Footer, Form, Input, Switch } from "../parts/controls.tsx";
import { Facts, Sheet } from "../parts/layout.tsx";
import { LimitsChoice, usualLimits } from "../parts/limits.tsx";
import { announce } from "../parts/toast.tsx";
import { GrantSheet } from "./grant.tsx";
import { LatestReads } from "./reads.tsx";

const oauthRoles: Role[] = ["read", "propose", "add", "write"];
const oauthCeilings: Privacy[] = ["public", "internal", "sensitive"];

type Grant = Schemas["Grant"];
type Settings = Limits & { profile: boolean; expires: string };

/** What a new client starts as, when it is made for a known app. */
export interface Preset {
  app: string;
  role: Role;
}

interface Props {
  /** As it is now. It may change while the sheet is open. */
  client?: Client;
  preset?: Preset;
  onGrant: (grant: Grant) => void;
  onClose: () => void;
}

function settingsOf({ client, preset }: Props): Settings {
  if (!client) return { ...usualLimits, role: preset?.role ?? usualLimits.role, profile: true, expires: "" };
  // An owner's ceiling comes with its role, and is not one to carry over to a lesser role.
  const privacy = client.role === "owner" ? usualLimits.privacy : client.privacy;
  return { ...client, privacy, expires: dayOf(client.expires_at ?? "") };
}

/** Only what the owner has touched is sent, so that nothing undoes a change made elsewhere. */
function fieldsToSend({ expires, ...touched }: Partial<Settings>, role: Role): object {
  const limits = { domains: null, scopes: null, privacy: null, user: null };
  const lifted =
    role !== "owner" ? {} : touched.role ? limits : { domains: undefined, scopes: undefined, privacy: undefined };
  return { ...touched, ...lifted, expires: expires === "" ? null : expires };
}

function LimitsForm(props: Props) {
  const { client, preset, onGrant, onClose } = props;
  const [name, setName, clearName] = useDraft(`client ${preset?.app ?? ""}`, preset?.app ?? "");
  const [touched, setTouched] = useState<Partial<Settings>>({});
  const action = useAction();
  const saved = settingsOf(props);
  const shown = { ...saved, ...touched };
  const change = (changes: Partial<Settings>) => {
    // A choice that is put back counts as untouched.
    const differs = ([key, value]: [string, unknown]) =>
      JSON.stringify(value) !== JSON.stringify(saved[key as keyof Settings] ?? []);
    setTouched(Object.fromEntries(Object.entries({ ...touched, ...changes }).filter(differs)));
  };
  const save = async () => {
    if (!client) {
      onGrant(await send<Grant>("POST", "/v1/clients", { name, ...fieldsToSend(shown, shown.role) }));
      return clearName();
    }
    await send("PATCH", path`/v1/clients/${client.name}`, fieldsToSend(touched, shown.role));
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
          autofocus={!preset}
          value={name}
          onChange={setName}
        />
      )}
      <LimitsChoice
        limits={shown}
        onChange={change}
        roles={client?.oauth || preset ? oauthRoles : [...oauthRoles, "owner"]}
        ceilings={client?.oauth || preset?.app === "browser" ? oauthCeilings : [...oauthCeilings, "no-upload"]}
      />
      {client && shown.role !== "owner" && (
        <Facts
          facts={[
            [t("Only the user", "仅限用户"), client.user],
            [t("Saves to", "默认保存到"), client.default_scope && scopeName(client.default_scope)],
          ]}
        />
      )}
      <div class="list">
        <Switch
          label={t("Give it the profile", "向它提供画像")}
          detail={t(
            "Its chats start with who you are and how you like answers.",
            "它的对话一开始就知道你是谁、喜欢怎样的回答。",
          )}
          value={shown.profile}
          onChange={(profile) => change({ profile })}
        />
      </div>
      <Input
        label={t("Expires (never, if empty)", "到期日（留空即永久）")}
        type="date"
        value={shown.expires}
        onChange={(expires) => change({ expires })}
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

export function ClientSheet({ client, preset, onClose }: Omit<Props, "onGrant">) {
  const [grant, setGrant] = useState<Grant>();
  if (grant) return <GrantSheet grant={grant} app={preset?.app} onClose={onClose} />;
  return (
    <Sheet title={client?.name ?? t("New client", "新的客户端")} onClose={onClose}>
      {client && (
        <>
          <ClientLinks author={client.author} />
          <Lockout client={client} onGrant={setGrant} onClose={onClose} />
          <LatestReads client={client.author} />
        </>
      )}
      {!client?.revoked_at && <LimitsForm client={client} preset={preset} onGrant={setGrant} onClose={onClose} />}
    </Sheet>
  );
}

export function ClientLinks({ author }: { author: string }) {
  return (
    <p class="meta">
      <a href={address("#/reads", { client: author })}>{t("What it read", "它读过的记忆")}</a>
      <a href={address("#/memories", { client: author })}>{t("What it wrote", "它写入的记忆")}</a>
      <a href={address("#/audit", { caller: author })}>{t("What it tried", "它的操作记录")}</a>
    </p>
  );
}
