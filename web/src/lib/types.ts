// Short names for the API's types, which are generated into openapi.ts.

import type { components } from "./openapi.ts";

export type Schemas = components["schemas"];

/** A reply also has the unknown keys of a record's header. */
type OtherFields = Record<string, unknown>;

export type Memory = Schemas["Memory"] & OtherFields;
export type MemoryRecord = (Schemas["Record"] | Schemas["Memory"]) & OtherFields;
export type Message = Schemas["Message"];
export type Privacy = Memory["privacy"];
export type Receipt = Schemas["Receipt"];
export type Result = Schemas["Result"];
export type Transaction = Schemas["TransactionSummary"];
export type Step = Receipt & Partial<Transaction["results"][number]>;
export type Conflict = Schemas["Conflicts"]["conflicts"][number];
export type SyncStatus = Schemas["SyncStatus"];
export type Status = Schemas["Status"];
export type Client = Schemas["Client"];
export type Role = Client["role"];
export type Limits = Pick<Client, "role" | "domains" | "scopes" | "privacy">;
export type Attempt = Schemas["Audit"]["entries"][number];
