// What a client may do, as the consent page and the list of clients both ask it.

import { useId, useState } from "preact/hooks";

import { t } from "../lib/language.ts";
import { ceilingName, domainName, projectPrefix, roleMeaning, roleName, scopeName } from "../lib/names.ts";
import type { Limits, Privacy, Role } from "../lib/types.ts";
import { Input, optionsOf, Select } from "./controls.tsx";
import { useDomains } from "./domains.ts";
import { useAllScopes } from "./scope-choice.tsx";

export const usualLimits: Limits = { role: "propose", domains: null, scopes: null, privacy: "internal" };

interface ChipsProps {
  legend: string;
  known: string[];
  chosen: string[];
  name: (value: string) => string;
  onChange: (chosen: string[]) => void;
}

function Chips({ legend, known, chosen, name, onChange }: ChipsProps) {
  // One that is only known as a choice stays on offer when it is turned off.
  const [offered] = useState(() => new Set<string>());
  for (const value of chosen) offered.add(value);
  const toggle = (value: string) =>
    onChange(chosen.includes(value) ? chosen.filter((one) => one !== value) : [...chosen, value]);
  return (
    <fieldset class="field">
      <legend>{legend}</legend>
      <div class="chips">
        {Array.from(new Set([...known, ...offered]), (value) => (
          <label key={value} class="chip">
            <input type="checkbox" checked={chosen.includes(value)} onChange={() => toggle(value)} />
            {name(value)}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

/** A project that has no memories yet is given by its name. */
function ScopeLimit({ scopes, onChange }: { scopes: string[]; onChange: (scopes: string[]) => void }) {
  const [project, setProject] = useState("");
  const scopeOf = (name: string) =>
    name.trim() ? [projectPrefix + name.trim().replace(/^project\s*[:：]\s*/i, "")] : [];
  const typed = scopes.lastIndexOf(scopeOf(project)[0] ?? "");
  const chosen = scopes.filter((_, at) => at !== typed);
  const type = (name: string) => {
    setProject(name);
    onChange([...chosen, ...scopeOf(name)]);
  };
  return (
    <>
      <Chips
        legend={t("Scopes (all, if none is chosen)", "范围（不选即全部）")}
        known={useAllScopes()}
        chosen={chosen}
        name={scopeName}
        onChange={(next) => onChange([...next, ...scopeOf(project)])}
      />
      <Input label={t("Another project", "其他项目")} autocapitalize="off" value={project} onChange={type} />
    </>
  );
}

interface Props {
  limits: Limits;
  onChange: (changes: Partial<Limits>) => void;
  roles: Role[];
  ceilings: Privacy[];
}

export function LimitsChoice({ limits, onChange, roles, ceilings }: Props) {
  const group = useId();
  const domains = useDomains().map(([name]) => name);
  return (
    <>
      <fieldset class="field">
        <legend>{t("What it may do", "它可以做什么")}</legend>
        <div class="list choices">
          {roles.map((role) => (
            <label key={role} class="row">
              <input type="radio" name={group} checked={limits.role === role} onChange={() => onChange({ role })} />
              <span class="grow">
                <strong>{roleName(role)}</strong>
                <small>{roleMeaning(role)}</small>
              </span>
            </label>
          ))}
        </div>
      </fieldset>
      {limits.role !== "owner" && (
        <>
          <Select
            label={t("What it may see", "它可以看到什么")}
            value={limits.privacy}
            options={optionsOf(ceilings, ceilingName)}
            onChange={(privacy) => onChange({ privacy })}
          />
          <Chips
            legend={t("Domains (all, if none is chosen)", "领域（不选即全部）")}
            known={domains}
            chosen={limits.domains ?? []}
            name={domainName}
            onChange={(chosen) => onChange({ domains: chosen })}
          />
          <ScopeLimit scopes={limits.scopes ?? []} onChange={(scopes) => onChange({ scopes })} />
        </>
      )}
    </>
  );
}
