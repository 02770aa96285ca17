import { address, get } from "./api.ts";
import { language } from "./language.ts";
import { type Loaded, useLoad } from "./load.ts";
import type { Schemas } from "./types.ts";

export interface Setup {
  /** The address to give a client. */
  url: string;
  /** Whether a chat on the web could reach it. */
  isPublic: boolean;
  routingNote: string;
}

export function useSetup(): Loaded<Setup> {
  const route = address("/v1/setup", { language: language.value });
  return useLoad(route, async () => {
    const { public_url, routing_note } = await get<Schemas["Setup"]>(route);
    return { url: public_url ?? location.origin, isPublic: public_url !== null, routingNote: routing_note };
  });
}
