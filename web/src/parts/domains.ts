import { useGet } from "../lib/load.ts";
import { domainName } from "../lib/names.ts";
import type { Schemas } from "../lib/types.ts";
import { type Options, optionsOf } from "./controls.tsx";

export function useDomains(): Options<string> {
  const { data } = useGet<Schemas["Domains"]>("/v1/domains");
  return optionsOf(data?.domains.map(({ name }) => name) ?? [], domainName);
}

export function useScopes(): string[] {
  return useGet<Schemas["Scopes"]>("/v1/scopes").data?.scopes.map(({ name }) => name) ?? [];
}
