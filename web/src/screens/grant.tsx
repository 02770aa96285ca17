// A new token, with the address and the configuration that put it to use.

import { useState } from "preact/hooks";

import { apps } from "../lib/apps.ts";
import { t } from "../lib/language.ts";
import { useSetup } from "../lib/setup.ts";
import type { Schemas } from "../lib/types.ts";
import { Copyable, Select } from "../parts/controls.tsx";
import { Sheet } from "../parts/layout.tsx";
import { Await } from "../parts/notices.tsx";

interface Props {
  grant: Schemas["Grant"];
  /** The app's name in `apps`. Without it, the client's own name may tell. */
  app?: string;
  onClose: () => void;
}

export function GrantSheet({ grant: { name, token }, app = name, onClose }: Props) {
  const known = apps().filter(({ configure }) => configure);
  const [chosen, setChosen] = useState(known.some((one) => one.name === app) ? app : "mcp-app");
  const setup = useSetup();
  return (
    <Sheet title={t("Its token", "它的令牌")} onClose={onClose}>
      <p class="aside">{t("Copy it now. It is shown only this once.", "请现在复制，它只显示这一次。")}</p>
      <Await loaded={setup}>
        {({ url }) => {
          const configuration = known.find((one) => one.name === chosen)?.configure?.(url, token);
          return (
            <>
              <Select
                label={t("Ready for", "用于")}
                value={chosen}
                options={known.map((one) => [one.name, one.title])}
                onChange={setChosen}
              />
              <p>{configuration?.place}</p>
              <Copyable label={t("Configuration", "配置")} text={configuration?.text ?? ""} />
              <Copyable compact label={t("MCP address", "MCP 地址")} text={`${url}/mcp`} />
            </>
          );
        }}
      </Await>
      <Copyable compact label={t("Token", "令牌")} text={token} />
    </Sheet>
  );
}
