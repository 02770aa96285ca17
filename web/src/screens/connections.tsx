import { t } from "../lib/language.ts";
import { useLive } from "../lib/load.ts";
import { stepName } from "../lib/names.ts";
import type { Schemas } from "../lib/types.ts";
import { Section, When } from "../parts/layout.tsx";
import { Sentence } from "../parts/notices.tsx";

/** Apps that set out to connect by OAuth and did not get there, which seldom say why themselves. */
export function Connections() {
  const all = useLive<Schemas["Connections"]>("/v1/connections").data?.connections ?? [];
  const stuck = all.filter(({ last_step, error }) => error ?? !["connected", "denied"].includes(last_step)).slice(0, 5);
  if (stuck.length === 0) return null;
  return (
    <Section title={t("Unfinished connections", "未完成的连接")}>
      <ul class="list">
        {stuck.map(({ client_name, last_step, at, error_keyed }, place) => (
          <li key={place} class="row">
            <span class="grow">
              <strong class="clamp short">{client_name}</strong>
              <span class="meta">
                <span>{stepName(last_step)}</span>
                <When time={at} />
              </span>
              {error_keyed && (
                <small>
                  <Sentence message={error_keyed} />
                </small>
              )}
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
