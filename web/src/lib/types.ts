// The replies that the app reads. /openapi.json describes them in full.

export type Privacy = "public" | "internal" | "sensitive" | "no-upload";
export type Role = "read" | "propose" | "add" | "write" | "owner";

export interface MemoryRecord {
  id: string;
  content: string;
  title: string | null;
  domain: string;
  scope: string;
  status: string;
  confidence: string;
  privacy: Privacy;
  kind: string;
  importance: number;
  pinned: boolean;
  tags: string[];
  source: string | null;
  client: string | null;
  recorded_at: string | null;
  updated_at: string | null;
  expire_at: string | null;
  superseded_by: string | null;
  [field: string]: unknown;
}

export interface Memory extends MemoryRecord {
  path: string;
  revision: string;
  created_at: string | null;
  source_record?: { id: string; content: string };
  score?: number;
  similarity?: number | null;
  explain?: { words: number; time: number; other_scope: boolean };
}

export interface Receipt {
  id: string | null;
  transaction_id: string;
  outcome: string;
  diff: string;
  related: { id: string; content: string; similarity: number; conflict: boolean }[];
  notes: string[];
  left_in_history?: boolean;
  before?: MemoryRecord | null;
  after?: MemoryRecord | null;
}

export type Result = Receipt | { transaction_id: string; results: Receipt[] };

export interface Step extends Receipt {
  source?: string | null;
  reason?: string | null;
}

export interface Transaction {
  id: string;
  status: "applied" | "pending" | "rejected";
  client: string;
  created_at: string;
  source: string | null;
  reason: string | null;
  undone_by: string | null;
  stale: boolean;
  results: Step[];
  more_results?: number;
}

export interface Conflict {
  ids: string[];
  memories: [Memory, Memory];
}

export interface SyncStatus {
  state: "off" | "synced" | "pending" | "failed" | "halted";
  remote: string | null;
  synced_at: string | null;
  files: { path: string; line: number; reason: "private" | "secret" }[];
  more_files: number;
  detail: string | null;
  pull_requests: number;
  forge_detail: string | null;
}

export interface Status {
  version: string;
  revision: string;
  records: number;
  index: { state: "fresh" | "stale" | "degraded"; pending: number; detail?: string | null };
  pending_transactions: number;
  writes_paused: boolean;
  trust_local?: boolean;
  vault?: string;
  sync?: SyncStatus;
  problems: { path: string; line: number | null; message: string }[];
}

export interface Limits {
  role: Role;
  domains: string[] | null;
  scopes: string[] | null;
  privacy: Privacy;
}

export interface Client extends Limits {
  name: string;
  author: string;
  oauth: boolean;
  expires_at: string | null;
  last_used_at: string | null;
  revoked_at: string | null;
}

export interface Attempt {
  time: string;
  caller: string | null;
  operation: string;
  target: string | null;
  result: string;
}
