import { useState } from "preact/hooks";

import { call, path } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import { useAction, useGet } from "../lib/load.ts";
import type { Schemas } from "../lib/types.ts";
import { Button, Footer, Form, Input } from "../parts/controls.tsx";
import { Avatar } from "../parts/layout.tsx";
import { LimitsChoice, usualLimits } from "../parts/limits.tsx";
import { Trouble } from "../parts/notices.tsx";
import { Doorway } from "./sign-in.tsx";

type Authorization = Schemas["Authorization"];

function Choice({ request }: { request: Authorization }) {
  const [name, setName] = useState(request.suggested_name);
  const [limits, setLimits] = useState(usualLimits);
  const action = useAction();
  // A form's redirect would have to pass the content security policy; a script's navigation need not.
  const answer = async (verb: string, body?: unknown) => {
    const reply = await call<Schemas["Redirect"]>("POST", path`/v1/authorizations/${request.id}/${verb}`, body);
    location.replace(reply.redirect_to);
  };
  return (
    <div class="card">
      <div class="who">
        <Avatar name={request.client_name} />
        <span class="grow">
          <strong>
            <bdi>{request.client_name}</bdi>
          </strong>
          <small>
            {t("You will be sent back to ", "之后将返回 ")}
            <b>{request.redirect_host}</b>
          </small>
        </span>
      </div>
      <p class="aside">
        {t(
          "An app chooses its own name. Allow it only if you have just asked it to connect, and know that address.",
          "应用的名称是它自己填写的。只有这次连接是你刚刚发起的，并且认得上面的地址，才应允许。",
        )}
      </p>
      <Form action={action} submit={() => answer("approve", { name, ...limits })}>
        <LimitsChoice
          limits={limits}
          onChange={(changes) => setLimits({ ...limits, ...changes })}
          roles={["read", "propose", "add", "write"]}
          ceilings={["public", "internal", "sensitive"]}
        />
        <Input label={t("Name in your list", "在列表中的名称")} required value={name} onChange={setName} />
        <Footer action={action}>
          <Button busy={action.busy} onClick={() => action.run(() => answer("deny"))}>
            {t("Deny", "拒绝")}
          </Button>
          <Button look="primary" busy={action.busy}>
            {t("Allow", "允许")}
          </Button>
        </Footer>
      </Form>
    </div>
  );
}

export function Consent({ id }: { id: string }) {
  const { data, error } = useGet<Authorization>(path`/v1/authorizations/${id}`);
  return (
    <Doorway title={t("Connect to your memory?", "允许连接你的记忆吗？")}>
      <Trouble error={error} />
      {error && <a href="#/clients">{t("Go to Memoor", "进入 Memoor")}</a>}
      {data && <Choice request={data} />}
    </Doorway>
  );
}
