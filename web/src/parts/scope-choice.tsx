import { useState } from "preact/hooks";

import { t } from "../lib/language.ts";
import { isProject, projectPrefix, scopeName } from "../lib/names.ts";
import { Input, optionsOf, Select } from "./controls.tsx";
import { useScopes } from "./domains.ts";

/** The scopes that always exist, and then those in use. */
export function useAllScopes(): string[] {
  return [...new Set(["global", "user", ...useScopes()])];
}

/** One of the known scopes, or a new project by its name. */
export function ScopeChoice({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (scope: string) => void;
}) {
  const known = useAllScopes();
  const [isNaming, setNaming] = useState(value === projectPrefix);
  const choose = (scope: string) => {
    setNaming(scope === projectPrefix);
    onChange(scope);
  };
  const scopes = isNaming ? known : [...new Set([...known, value || "global"])];
  return (
    <>
      <Select
        label={label}
        value={isNaming ? projectPrefix : value || "global"}
        options={[...optionsOf(scopes, scopeName), [projectPrefix, t("A new project…", "新项目…")]]}
        onChange={choose}
      />
      {isNaming && (
        <Input
          label={t("The project's name", "项目名称")}
          autocapitalize="off"
          required
          value={isProject(value) ? value.slice(projectPrefix.length) : ""}
          onChange={(name) => onChange(projectPrefix + name)}
        />
      )}
    </>
  );
}
