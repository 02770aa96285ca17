// Generated from /openapi.json by `npm run web-types`. Do not edit.

export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
  schemas: {
    Object: Record<string, never>;
    Text: string;
    Question: {
      /** @description A question or keywords, in any language. */
      query: string;
      /** @description Searches this scope, `user` and `global`. With none, every permitted scope. */
      scope?: string;
      /** @description Whose memories; by default the token's user, or `local-user`. */
      user_id?: string;
      domains?: string[];
      /** @description By default 10. */
      limit?: number;
      /** @description 0 fills `limit` however unrelated the memories are. */
      min_score?: number;
      /** @description A budget for the text returned. */
      max_tokens?: number;
      /** @description Recalls what held at this date or time. */
      as_of?: string;
      /** @description Also superseded, archived and expired records. */
      include_history?: boolean;
      /** @description Also the other permitted scopes, ranked lower. */
      cross_scope?: boolean;
      /** @description Gives each memory the records that it rests on, within `max_tokens`. */
      reasons?: boolean;
      /** @description Gives each memory the signals behind its rank. */
      explain?: boolean;
      /**
       * @description A ceiling lower than the caller's own.
       * @enum {string}
       */
      privacy?: "public" | "internal" | "sensitive" | "no-upload";
    };
    ContextRequest: {
      /** @description By default the token's. With no `query` or `domains`, its own records are packed. */
      scope?: string;
      /** @description Packs what answers this question. */
      query?: string;
      /** @description `query` is a message to a chat: packs only what bears on it, and no profile. */
      is_message?: boolean;
      /** @description Packs these domains, or limits `query` to them. */
      domains?: string[];
      /** @description Whose memories; by default the token's user, or `local-user`. */
      user_id?: string;
      /** @description A budget for the whole text; by default 2,000. */
      max_tokens?: number;
      /**
       * @description By default `internal`, and never above the caller's ceiling.
       * @enum {string}
       */
      privacy?: "public" | "internal" | "sensitive" | "no-upload";
      /** @description Adds how to write a transaction back, for a chat with no tools. */
      instructions?: boolean;
    };
    Page: {
      /** @description How many to a page; by default 50. */
      limit?: number;
      /** @description The `next_cursor` of the page before. */
      cursor?: string;
    };
    MemoryFilter: {
      /** @description Only this scope. */
      scope?: string;
      /** @description Only this domain. */
      domain?: string;
      /**
       * @description Only this status.
       * @enum {string}
       */
      status?: "current" | "proposed" | "unverified" | "executed" | "superseded" | "archived" | "pending" | "all";
      /** @description Only this user's. */
      user_id?: string;
      /** @description Only what this client wrote. */
      client?: string;
      /**
       * @description Only this kind.
       * @enum {string}
       */
      kind?: "fact" | "preference";
      /** @description Only what is pinned, or only what is not. */
      pinned?: boolean;
      /**
       * @description A ceiling lower than the caller's own.
       * @enum {string}
       */
      privacy?: "public" | "internal" | "sensitive" | "no-upload";
    };
    MemoryQuery: {
      /** @description Only this scope. */
      scope?: string;
      /** @description Only this domain. */
      domain?: string;
      /**
       * @description Only this status.
       * @enum {string}
       */
      status?: "current" | "proposed" | "unverified" | "executed" | "superseded" | "archived" | "pending" | "all";
      /** @description Only this user's. */
      user_id?: string;
      /** @description Only what this client wrote. */
      client?: string;
      /**
       * @description Only this kind.
       * @enum {string}
       */
      kind?: "fact" | "preference";
      /** @description Only what is pinned, or only what is not. */
      pinned?: boolean;
      /**
       * @description A ceiling lower than the caller's own.
       * @enum {string}
       */
      privacy?: "public" | "internal" | "sensitive" | "no-upload";
      /** @description How many to a page; by default 50. */
      limit?: number;
      /** @description The `next_cursor` of the page before. */
      cursor?: string;
    };
    TransactionQuery: {
      /**
       * @description Only this status.
       * @enum {string}
       */
      status?: "applied" | "pending" | "rejected";
      /** @description Gives only the first so many `results` of each. */
      max_results?: number;
      /** @description How many to a page; by default 50. */
      limit?: number;
      /** @description The `next_cursor` of the page before. */
      cursor?: string;
    };
    AuditQuery: {
      /** @description Only this client's attempts. */
      caller?: string;
      /** @description Only attempts on this record or client. */
      target?: string;
      /** @description How many to a page; by default 50. */
      limit?: number;
      /** @description The `next_cursor` of the page before. */
      cursor?: string;
    };
    NewMemory: {
      /** @description The whole text. */
      content: string;
      /** @description Sets `expire_at`: seconds, or a span such as `30d`. */
      ttl?: string | number;
      /** @description The evidence in words, or the id of a record in `sources/`. */
      source?: string;
      /** @description Why this is done. */
      reason?: string;
      /** @description Gives the diff and changes nothing. */
      dry_run?: boolean;
      /** @description By default `preferences` for that kind, `projects` for a project scope, else `notes`. */
      domain?: string;
      /** @enum {string} */
      status?: "current" | "proposed" | "unverified" | "executed" | "superseded" | "archived";
      /** @description A date such as 2026-09-11, or a time such as 2026-09-11T08:30:00Z. */
      recorded_at?: string | null;
      supersedes?: string | null;
      superseded_by?: string | null;
      /** @enum {string} */
      confidence?: "inferred" | "stated" | "verified";
      title?: string | null;
      /** @description `global`, `user` or `project:<name>`. */
      scope?: string;
      /** @description Whose memory it is; by default `local-user`. */
      user_id?: string;
      /** @enum {string} */
      privacy?: "public" | "internal" | "sensitive" | "no-upload";
      /** @enum {string} */
      kind?: "fact" | "preference";
      /** @description Weights its rank; by default 0.5. */
      importance?: number;
      /** @description A pinned record is in the profile, and nothing automatic expires, merges or replaces it. */
      pinned?: boolean;
      /**
       * @description Whether every chat starts with it. `auto` leaves that to Memoor, and `never` also unpins it.
       * @enum {string}
       */
      in_profile?: "auto" | "always" | "never";
      updated_at?: string | null;
      /** @description When the fact began to hold, if not when it was recorded. */
      effective_at?: string | null;
      /** @description When it stops being recalled. */
      expire_at?: string | null;
      depends_on?: string[];
      /** @description Records that seem to contradict it, although both are true. */
      distinct_from?: string[];
      tags?: string[];
      aliases?: string[];
      /** @description Set from the checkout that it was saved in. */
      project_repository?: string | null;
      /** @description The package of a monorepo that it is about, such as `packages/api`. It ranks first there. */
      project_package?: string | null;
      /** @description Set from the token. In a request it counts as `source_client`. */
      client?: string | null;
      /** @description The caller's claim, as `model` and `session_at` are. */
      source_client?: string | null;
      model?: string | null;
      session_at?: string | null;
      /** @description A page such as `domains/projects.md`, or a domain. */
      target?: string;
      /**
       * @description How a conversation's result is sorted.
       * @enum {string}
       */
      disposition?: "fact" | "domain_note" | "session" | "supersede" | "discard";
      /**
       * @description What to do when a close record exists.
       * @enum {string}
       */
      on_similar?: "auto" | "keep" | "supersede" | "append";
      /** @description The id wanted. */
      id?: string;
    };
    Batch: {
      memories: components["schemas"]["NewMemory"][];
      /**
       * @description What to do when a close record exists.
       * @enum {string}
       */
      on_similar?: "auto" | "keep" | "supersede" | "append";
      /** @description Gives the diff and changes nothing. */
      dry_run?: boolean;
    };
    Patch: {
      /** @description A whole statement, a bare date or number, or what replaces `old_value`. */
      new_value?: string;
      /** @description The part of the text to replace. */
      old_value?: string;
      /** @description The `revision` that came with the record: 7 or more hex digits. */
      expected_revision: string;
      /** @description The whole text. */
      content?: string;
      /** @description Sets `expire_at`: seconds, or a span such as `30d`. */
      ttl?: string | number;
      /** @description The evidence in words, or the id of a record in `sources/`. */
      source?: string;
      /** @description Why this is done. */
      reason?: string;
      /** @description Gives the diff and changes nothing. */
      dry_run?: boolean;
      /** @description By default `preferences` for that kind, `projects` for a project scope, else `notes`. */
      domain?: string;
      /** @enum {string} */
      status?: "current" | "proposed" | "unverified" | "executed" | "superseded" | "archived";
      /** @description A date such as 2026-09-11, or a time such as 2026-09-11T08:30:00Z. */
      recorded_at?: string | null;
      supersedes?: string | null;
      superseded_by?: string | null;
      /** @enum {string} */
      confidence?: "inferred" | "stated" | "verified";
      title?: string | null;
      /** @description `global`, `user` or `project:<name>`. */
      scope?: string;
      /** @description Whose memory it is; by default `local-user`. */
      user_id?: string;
      /** @enum {string} */
      privacy?: "public" | "internal" | "sensitive" | "no-upload";
      /** @enum {string} */
      kind?: "fact" | "preference";
      /** @description Weights its rank; by default 0.5. */
      importance?: number;
      /** @description A pinned record is in the profile, and nothing automatic expires, merges or replaces it. */
      pinned?: boolean;
      /**
       * @description Whether every chat starts with it. `auto` leaves that to Memoor, and `never` also unpins it.
       * @enum {string}
       */
      in_profile?: "auto" | "always" | "never";
      updated_at?: string | null;
      /** @description When the fact began to hold, if not when it was recorded. */
      effective_at?: string | null;
      /** @description When it stops being recalled. */
      expire_at?: string | null;
      depends_on?: string[];
      /** @description Records that seem to contradict it, although both are true. */
      distinct_from?: string[];
      tags?: string[];
      aliases?: string[];
      /** @description Set from the checkout that it was saved in. */
      project_repository?: string | null;
      /** @description The package of a monorepo that it is about, such as `packages/api`. It ranks first there. */
      project_package?: string | null;
      /** @description Set from the token. In a request it counts as `source_client`. */
      client?: string | null;
      /** @description The caller's claim, as `model` and `session_at` are. */
      source_client?: string | null;
      model?: string | null;
      session_at?: string | null;
    };
    Removal: {
      /** @description The `revision` that came with the record: 7 or more hex digits. */
      expected_revision?: string;
      /** @description The evidence in words, or the id of a record in `sources/`. */
      source?: string;
      /** @description Why this is done. */
      reason?: string;
      /** @description Gives the diff and changes nothing. */
      dry_run?: boolean;
    };
    /** @description Also needs `source`, `target` or `domain`, and but for `ADD`, `expected_revision`. */
    Transaction: {
      /**
       * @description Required unless `disposition` implies it.
       * @enum {string}
       */
      operation?: "ADD" | "UPDATE" | "SUPERSEDE" | "ARCHIVE";
      /** @description The record to change; for `ADD`, the id wanted. */
      record_id?: string;
      /** @description Makes a retry harmless, as `Idempotency-Key` does. */
      id?: string;
      /** @description A page such as `domains/projects.md`, or a domain. */
      target?: string;
      /**
       * @description How a conversation's result is sorted.
       * @enum {string}
       */
      disposition?: "fact" | "domain_note" | "session" | "supersede" | "discard";
      /**
       * @description What to do when a close record exists.
       * @enum {string}
       */
      on_similar?: "auto" | "keep" | "supersede" | "append";
      /** @description A whole statement, a bare date or number, or what replaces `old_value`. */
      new_value?: string;
      /** @description The part of the text to replace. */
      old_value?: string;
      /** @description The `revision` that came with the record: 7 or more hex digits. */
      expected_revision?: string;
      /** @description The whole text. */
      content?: string;
      /** @description Sets `expire_at`: seconds, or a span such as `30d`. */
      ttl?: string | number;
      /** @description The evidence in words, or the id of a record in `sources/`. */
      source?: string;
      /** @description Why this is done. */
      reason: string;
      /** @description Gives the diff and changes nothing. */
      dry_run?: boolean;
      /** @description By default `preferences` for that kind, `projects` for a project scope, else `notes`. */
      domain?: string;
      /** @enum {string} */
      status?: "current" | "proposed" | "unverified" | "executed" | "superseded" | "archived";
      /** @description A date such as 2026-09-11, or a time such as 2026-09-11T08:30:00Z. */
      recorded_at?: string | null;
      supersedes?: string | null;
      superseded_by?: string | null;
      /** @enum {string} */
      confidence?: "inferred" | "stated" | "verified";
      title?: string | null;
      /** @description `global`, `user` or `project:<name>`. */
      scope?: string;
      /** @description Whose memory it is; by default `local-user`. */
      user_id?: string;
      /** @enum {string} */
      privacy?: "public" | "internal" | "sensitive" | "no-upload";
      /** @enum {string} */
      kind?: "fact" | "preference";
      /** @description Weights its rank; by default 0.5. */
      importance?: number;
      /** @description A pinned record is in the profile, and nothing automatic expires, merges or replaces it. */
      pinned?: boolean;
      /**
       * @description Whether every chat starts with it. `auto` leaves that to Memoor, and `never` also unpins it.
       * @enum {string}
       */
      in_profile?: "auto" | "always" | "never";
      updated_at?: string | null;
      /** @description When the fact began to hold, if not when it was recorded. */
      effective_at?: string | null;
      /** @description When it stops being recalled. */
      expire_at?: string | null;
      depends_on?: string[];
      /** @description Records that seem to contradict it, although both are true. */
      distinct_from?: string[];
      tags?: string[];
      aliases?: string[];
      /** @description Set from the checkout that it was saved in. */
      project_repository?: string | null;
      /** @description The package of a monorepo that it is about, such as `packages/api`. It ranks first there. */
      project_package?: string | null;
      /** @description Set from the token. In a request it counts as `source_client`. */
      client?: string | null;
      /** @description The caller's claim, as `model` and `session_at` are. */
      source_client?: string | null;
      model?: string | null;
      session_at?: string | null;
    };
    TransactionList: {
      transactions: components["schemas"]["Transaction"][];
      /** @description Makes a retry harmless, as `Idempotency-Key` does. */
      id?: string;
      /** @description Gives the diff and changes nothing. */
      dry_run?: boolean;
    };
    Submission:
      | components["schemas"]["Transaction"]
      | components["schemas"]["TransactionList"]
      | components["schemas"]["Transaction"][];
    Decision: {
      /** @description Why this is done. */
      reason?: string;
    };
    Approval: {
      /** @description Why this is done. */
      reason?: string;
      /** @description Gives the diff and changes nothing. */
      dry_run?: boolean;
      /** @description Texts to save in place of those proposed. */
      edits?: {
        /** @description The record. */
        id: string;
        content: string;
      }[];
      /** @description The records whose changes are left out. */
      skip?: string[];
      /** @description Saved records to archive in favour of proposed ones. */
      replacements?: {
        /** @description The saved record. */
        old_id: string;
        /** @description The proposed record; by default the one related to it. */
        new_id?: string;
        /** @description The saved record's. */
        expected_revision?: string;
      }[];
      /** @description The proposal's `revision`, or a dry run's. A stale proposal needs a dry run's. */
      expected_revision?: string;
    };
    Undo: {
      /** @description Why this is done. */
      reason?: string;
      /** @description Gives the diff and changes nothing. */
      dry_run?: boolean;
      /** @description Undoes all that it can, and lists the rest in `not_undone`. */
      partial?: boolean;
    };
    /** @description Needs at least one filter. */
    BulkArchive: {
      scope?: string;
      domain?: string;
      tag?: string;
      client?: string;
      source?: string;
      user_id?: string;
      /** @enum {string} */
      status?: "current" | "proposed" | "unverified" | "executed" | "superseded" | "archived";
      /** @description Only what was recorded before this date or time. */
      before?: string;
      /** @description Pinned records are left unless this is set. */
      include_pinned?: boolean;
      /** @description Why this is done. */
      reason?: string;
      /** @description Gives the diff and changes nothing. */
      dry_run?: boolean;
    };
    ScopeMerge: {
      from: string;
      into: string;
      /** @description Why this is done. */
      reason?: string;
      /** @description Gives the diff and changes nothing. */
      dry_run?: boolean;
    };
    Resolution: {
      /** @description The two records. */
      ids: string[];
      /** @description One of `ids`, which archives the other, or `both`. */
      keep: string;
      /** @description The revision of each of `ids`. By default, what the list of conflicts last showed the caller. */
      expected_revisions?: string[];
      /** @description Why this is done. */
      reason?: string;
      /** @description Gives the diff and changes nothing. */
      dry_run?: boolean;
    };
    Record: {
      content: string;
      id: string;
      /** @description By default `preferences` for that kind, `projects` for a project scope, else `notes`. */
      domain: string;
      /** @enum {string} */
      status: "current" | "proposed" | "unverified" | "executed" | "superseded" | "archived";
      /** @description A date such as 2026-09-11, or a time such as 2026-09-11T08:30:00Z. */
      recorded_at: string | null;
      source: string | null;
      supersedes: string | null;
      superseded_by: string | null;
      superseded_at: string | null;
      /** @enum {string} */
      confidence: "inferred" | "stated" | "verified";
      title: string | null;
      /** @description `global`, `user` or `project:<name>`. */
      scope: string;
      /** @description Whose memory it is; by default `local-user`. */
      user_id: string;
      /** @enum {string} */
      privacy: "public" | "internal" | "sensitive" | "no-upload";
      /** @enum {string} */
      kind: "fact" | "preference";
      /** @description Weights its rank; by default 0.5. */
      importance: number;
      /** @description A pinned record is in the profile, and nothing automatic expires, merges or replaces it. */
      pinned: boolean;
      /**
       * @description Whether every chat starts with it. `auto` leaves that to Memoor, and `never` also unpins it.
       * @enum {string}
       */
      in_profile: "auto" | "always" | "never";
      updated_at: string | null;
      /** @description When the fact began to hold, if not when it was recorded. */
      effective_at: string | null;
      /** @description When it stops being recalled. */
      expire_at: string | null;
      depends_on: string[];
      /** @description Records that seem to contradict it, although both are true. */
      distinct_from: string[];
      tags: string[];
      aliases: string[];
      /** @description Set from the checkout that it was saved in. */
      project_repository: string | null;
      /** @description The package of a monorepo that it is about, such as `packages/api`. It ranks first there. */
      project_package: string | null;
      /** @description Set from the token. In a request it counts as `source_client`. */
      client: string | null;
      /** @description The caller's claim, as `model` and `session_at` are. */
      source_client: string | null;
      model: string | null;
      session_at: string | null;
    };
    /** @description Other keys of its header come as further members. */
    Memory: {
      content: string;
      id: string;
      /** @description By default `preferences` for that kind, `projects` for a project scope, else `notes`. */
      domain: string;
      /** @enum {string} */
      status: "current" | "proposed" | "unverified" | "executed" | "superseded" | "archived" | "pending";
      /** @description A date such as 2026-09-11, or a time such as 2026-09-11T08:30:00Z. */
      recorded_at: string | null;
      source: string | null;
      supersedes: string | null;
      superseded_by: string | null;
      superseded_at: string | null;
      /** @enum {string} */
      confidence: "inferred" | "stated" | "verified";
      title: string | null;
      /** @description `global`, `user` or `project:<name>`. */
      scope: string;
      /** @description Whose memory it is; by default `local-user`. */
      user_id: string;
      /** @enum {string} */
      privacy: "public" | "internal" | "sensitive" | "no-upload";
      /** @enum {string} */
      kind: "fact" | "preference";
      /** @description Weights its rank; by default 0.5. */
      importance: number;
      /** @description A pinned record is in the profile, and nothing automatic expires, merges or replaces it. */
      pinned: boolean;
      /**
       * @description Whether every chat starts with it. `auto` leaves that to Memoor, and `never` also unpins it.
       * @enum {string}
       */
      in_profile: "auto" | "always" | "never";
      updated_at: string | null;
      /** @description When the fact began to hold, if not when it was recorded. */
      effective_at: string | null;
      /** @description When it stops being recalled. */
      expire_at: string | null;
      depends_on: string[];
      /** @description Records that seem to contradict it, although both are true. */
      distinct_from: string[];
      tags: string[];
      aliases: string[];
      /** @description Set from the checkout that it was saved in. */
      project_repository: string | null;
      /** @description The package of a monorepo that it is about, such as `packages/api`. It ranks first there. */
      project_package: string | null;
      /** @description Set from the token. In a request it counts as `source_client`. */
      client: string | null;
      /** @description The caller's claim, as `model` and `session_at` are. */
      source_client: string | null;
      model: string | null;
      session_at: string | null;
      /** @description Its file, from the top of the vault. */
      path: string;
      /** @description What a change to it sends as `expected_revision`. */
      revision: string;
      /** @description When it reached the vault. */
      created_at: string | null;
      /** @description Set on the caller's own proposal. */
      pending?: boolean;
      /** @description The transaction that proposes it. */
      transaction_id?: string;
      /** @description The version that it superseded. */
      replaced?: {
        id: string;
        recorded_at: string | null;
      };
      /** @description What `source` names. */
      source_record?: {
        id: string;
        content: string;
        path: string;
      };
      /** @description What words such as `tomorrow` meant when they were said: `tomorrow=2026-12-31`. */
      relative_dates?: string;
      /** @description When one note is read: its own properties as a Markdown list, as models get them. */
      properties_text?: string;
      /** @description In recall: relevance weighted by importance. */
      score?: number;
      /** @description In recall: the cosine, if there are vectors. */
      similarity?: number | null;
      /** @description In recall: older memories on its subject, which it may outdate. */
      newer_than?: string[];
      /** @description In recall, if asked for. */
      explain?: {
        /** @description The share of the question's words in it, by rarity. */
        words: number;
        /** @description How near it is to a time that the question names. */
        time: number;
        /** @description Whether it ranks lower for its scope. */
        other_scope: boolean;
      };
      /** @description Whether `content` is only a part of the text. */
      truncated?: boolean;
      /** @description In recall, if asked for: what it rests on. */
      reasons?: components["schemas"]["Reason"][];
    };
    Memories: {
      memories: components["schemas"]["Memory"][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    Versions: {
      versions: components["schemas"]["Memory"][];
    };
    Recall: {
      revision: string;
      /** @enum {string} */
      index: "fresh" | "stale" | "degraded";
      memories: components["schemas"]["Memory"][];
      conflicts: {
        /** @description Newest first. */
        ids: string[];
      }[];
      /** @description Permitted scopes close to an unknown one. */
      scope_hints: string[];
      /** @description Unless the index is fresh, why not. */
      index_detail?: string | null;
      index_detail_keyed?: components["schemas"]["Message"] | null;
    };
    ContextPack: {
      revision: string;
      scope: string | null;
      /** @description The profile and the notes asked for, fenced as past notes. */
      text: string;
      /** @description An estimate for `text`. */
      tokens: number;
      /** @description Those in `text`, in its order. */
      memories: components["schemas"]["Memory"][];
      /** @description How many more were considered and did not fit. */
      omitted: number;
      /** @description Permitted scopes close to an unknown one. */
      scope_hints: string[];
    };
    Conflicts: {
      conflicts: {
        ids: string[];
        memories: [components["schemas"]["Memory"], components["schemas"]["Memory"]];
      }[];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    ConflictCount: {
      /** @description Counting stops at 100. */
      count: number;
    };
    Scopes: {
      scopes: {
        name: string;
        records: number;
      }[];
    };
    Domains: {
      domains: {
        name: string;
        description: string | null;
        records: number;
      }[];
    };
    GraphQuery: {
      /** @description How many links away to go; by default 1. */
      depth?: number;
      /** @description How many other memories; by default 30. */
      limit?: number;
    };
    Graph: {
      id: string;
      /** @description The memory itself comes first. */
      nodes: {
        id: string;
        title: string | null;
        content: string;
        /** @description Whether `content` is only the start of the text. */
        truncated: boolean;
        domain: string;
        scope: string;
        /** @enum {string} */
        status: "current" | "proposed" | "unverified" | "executed" | "superseded" | "archived";
        depth: number;
      }[];
      edges: {
        from: string;
        to: string;
        /** @enum {string} */
        relation: "depends_on" | "source" | "link" | "supersedes";
        /** @description Whether what is rested on has changed since. */
        changed: boolean;
      }[];
      /** @description Whether `limit` left any out. */
      truncated: boolean;
    };
    /** @description Also has a memory's members, unless the reply gives that memory elsewhere. */
    Reason: {
      id: string;
      /** @description The hit, or another of its reasons. */
      reason_for: string;
      /** @enum {string} */
      relation: "depends_on" | "source";
      /** @description Whether what is rested on has changed since. */
      changed: boolean;
    } & {
      [key: string]: unknown;
    };
    Search: {
      /** @description Keywords or a question, in any language. */
      query: string;
      /**
       * @description Only this status. By default, what is live.
       * @enum {string}
       */
      status?: "current" | "proposed" | "unverified" | "executed" | "superseded" | "archived" | "all";
      /** @description Only this scope. */
      scope?: string;
      /** @description Only this domain. */
      domain?: string;
      /** @description Only this user's. */
      user_id?: string;
      /** @description Only what this client wrote. */
      client?: string;
      /**
       * @description A ceiling lower than the caller's own.
       * @enum {string}
       */
      privacy?: "public" | "internal" | "sensitive" | "no-upload";
      /** @description How many to a page; by default 50. */
      limit?: number;
      /** @description The `next_cursor` of the page before. */
      cursor?: string;
    };
    SearchResults: {
      results: {
        memory: components["schemas"]["Memory"];
        /** @description False if it is only among the nearest. */
        sure: boolean;
        /** @description Where `content` is in the whole text of a long memory, in code points. */
        passage: {
          start: number;
          end: number;
        } | null;
      }[];
      /** @description Null on the last page. */
      next_cursor: string | null;
      /** @enum {string} */
      index: "fresh" | "stale" | "degraded";
      /** @description Unless the index is fresh, why not. */
      index_detail: string | null;
      index_detail_keyed: components["schemas"]["Message"] | null;
    };
    Facets: {
      clients: string[];
      scopes: string[];
    };
    Timeline: {
      changes: {
        /** @enum {string} */
        kind: "added" | "edited" | "replaced" | "archived" | "expired" | "restored" | "removed" | "undone";
        /** @description Null if it is not committed yet, or not known. */
        time: string | null;
        /** @description Null if no transaction made it, as for an edit by hand. */
        client: string | null;
        approved_by: string | null;
        before: components["schemas"]["Record"] | null;
        after: components["schemas"]["Record"] | null;
      }[];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    WikiLink: {
      /** @description The text between the brackets, up to any `#` or `|`. */
      name: string;
      /** @description The memory that has the link. Its user and scope count. */
      from?: string;
    };
    LinkTargets: {
      /** @description One, or none, or several of one page. */
      memories: components["schemas"]["Memory"][];
    };
    ProfileQuery: {
      /** @description A project, whose records follow those of `user` and `global`. */
      scope?: string;
      /** @description Whose profile it is; by default `local-user`. */
      user_id?: string;
      /**
       * @description The ceiling; by default `internal`.
       * @enum {string}
       */
      privacy?: "public" | "internal" | "sensitive" | "no-upload";
    };
    Profile: {
      scope: string | null;
      /** @description False if the owner has turned it off for this client. */
      enabled: boolean;
      /** @description The entries, fenced as past notes. Empty if there are none. */
      text: string;
      /** @description An estimate for `text`. */
      tokens: number;
      /** @description In the order of `text`. */
      entries: {
        /**
         * @description Why it is there.
         * @enum {string}
         */
        reason: "pinned" | "taken_in" | "automatic";
        memory: components["schemas"]["Memory"];
      }[];
      /** @description Pinned or taken in, but there was no room. */
      omitted: components["schemas"]["Memory"][];
      /** @description For an owner: those with `in_profile: never`. */
      taken_out: components["schemas"]["Memory"][];
    };
    FindingQuery: {
      /**
       * @description Only this kind.
       * @enum {string}
       */
      kind?:
        | "old_proposal"
        | "duplicate"
        | "contradiction"
        | "expired"
        | "changed_dependency"
        | "broken_link"
        | "unconfirmed"
        | "no_source"
        | "fragments";
      /** @description How many to a page; by default 50. */
      limit?: number;
      /** @description The `next_cursor` of the page before. */
      cursor?: string;
      /** @description Looks again if the vault has changed. It asks no chat model. */
      refresh?: boolean;
    };
    TidyRun: {
      /**
       * @description Only this kind.
       * @enum {string}
       */
      kind?:
        | "old_proposal"
        | "duplicate"
        | "contradiction"
        | "expired"
        | "changed_dependency"
        | "broken_link"
        | "unconfirmed"
        | "no_source"
        | "fragments";
      /** @description How many to a page; by default 50. */
      limit?: number;
      /** @description False leaves the chat model out of this run. */
      draft?: boolean;
    };
    FindingApplication: {
      /** @description Gives the diff and changes nothing. */
      dry_run?: boolean;
    };
    Dismissal: {
      id: string;
      dismissed: boolean;
    };
    Finding: {
      /** @description The same in every run, while its records say the same. */
      id: string;
      /** @enum {string} */
      kind:
        | "old_proposal"
        | "duplicate"
        | "contradiction"
        | "expired"
        | "changed_dependency"
        | "broken_link"
        | "unconfirmed"
        | "no_source"
        | "fragments";
      summary: string;
      /** @description What applying it does. */
      remedy: string;
      /** @description Of duplicates and contradictions, the first stays. */
      memories: components["schemas"]["Memory"][];
      /** @description Empty for an old proposal, which is rejected. */
      transactions: components["schemas"]["Transaction"][];
      proposal?: components["schemas"]["TransactionSummary"];
      /** @description The names that lead nowhere. */
      links?: string[];
      /** @description What the memory rested on, and what stands there now. */
      changes?: {
        id: string;
        before: string;
        /** @description Null if it is retired. */
        after: string | null;
      }[];
    };
    Findings: {
      /** @description Null before the first run. */
      checked_at: string | null;
      /** @description By kind, each at most 1,000. */
      counts: {
        old_proposal: number;
        duplicate: number;
        contradiction: number;
        expired: number;
        changed_dependency: number;
        broken_link: number;
        unconfirmed: number;
        no_source: number;
        fragments: number;
      };
      findings: components["schemas"]["Finding"][];
      /** @description Null on the last page. */
      next_cursor: string | null;
      /** @description With `refresh`: true if the new look has not ended. Ask again. */
      outdated?: boolean;
      /** @description After a run: the transactions that the chat model drafted. */
      proposals?: string[];
      /** @description After a run: what it had to leave undone, and why. */
      notes?: string[];
      notes_keyed?: components["schemas"]["Message"][];
      /** @description After a run: false if the embedding model is off or has not read every record, so that repeats in other words may be missing. */
      compared_by_meaning?: boolean;
    };
    Receipt: {
      /** @description What approve, reject and undo take. */
      transaction_id: string;
      /** @enum {string} */
      status: "applied" | "pending" | "rejected" | "preview";
      revision: string | null;
      /** @description The record's id. */
      id: string | null;
      /** @enum {string} */
      outcome: "added" | "duplicate" | "updated" | "superseded" | "appended" | "archived" | "discarded" | "undone";
      path: string | null;
      /** @description A unified diff of this record alone. */
      diff: string;
      /** @description Close records that were kept. */
      related: {
        id: string;
        content: string;
        similarity: number;
        revision: string;
        /** @description Whether it seems to contradict the new record. */
        conflict: boolean;
        /** @description For an owner, in a dry run or a listed transaction. */
        record?: components["schemas"]["Record"];
      }[];
      /** @description Things worth telling the user. */
      notes: string[];
      /** @description For an owner, in a dry run or a listed transaction: the record as it was. */
      before?: components["schemas"]["Record"] | null;
      /** @description With `before`: the record as the change leaves it. */
      after?: components["schemas"]["Record"] | null;
      /** @description With `before`, if it is archived in favour of another record: that one. */
      successor?: components["schemas"]["Record"];
      /** @description With `before`, only in a stale step of a proposal: the record now, or null if deleted. */
      current?: components["schemas"]["Record"] | null;
      /** @description An expiry that had passed, and was removed so that the record stays. */
      removed_expiry?: string;
      /** @description It has been made private, and Git history still holds its text. */
      left_in_history?: boolean;
      /** @description If `supersede` replaced nothing: the records that it may have meant. */
      nearest?: {
        memory: components["schemas"]["Memory"];
        /** @description Retires it in favour of the new record. Null while that waits for approval. */
        replace: components["schemas"]["Transaction"] | null;
      }[];
    };
    Receipts: {
      /** @description What approve, reject and undo take. */
      transaction_id: string;
      /** @enum {string} */
      status: "applied" | "pending" | "rejected" | "preview";
      revision: string | null;
      /** @description How many records it changes. */
      count: number;
      /** @description In the order sent. */
      results: components["schemas"]["Receipt"][];
      /** @description The records that a partial undo has left. */
      not_undone?: {
        id: string | null;
        title: string | null;
        content: string;
        /**
         * @description `linked`: it goes with another that is left.
         * @enum {string}
         */
        cause: "changed" | "deleted" | "linked";
      }[];
    };
    Result: components["schemas"]["Receipt"] | components["schemas"]["Receipts"];
    /** @description `operation`, `record_id`, `source` and `reason` are its first step's. */
    TransactionSummary: {
      /** @description What approve, reject and undo take. */
      transaction_id: string;
      /** @enum {string} */
      status: "applied" | "pending" | "rejected" | "preview";
      revision: string | null;
      /** @description How many records it changes. */
      count: number;
      operation: string;
      source: string | null;
      reason: string | null;
      id: string;
      record_id: string | null;
      client: string;
      created_at: string;
      approved_by: string | null;
      decision_reason: string | null;
      undoes: string | null;
      undone_by: string | null;
      /** @description An undo has left some of its records. */
      partly_undone: boolean;
      /** @description Pending, but its records have changed since. */
      stale: boolean;
      diff: string;
      results: {
        /** @description What approve, reject and undo take. */
        transaction_id: string;
        /** @enum {string} */
        status: "applied" | "pending" | "rejected" | "preview";
        revision: string | null;
        /** @description The record's id. */
        id: string | null;
        /** @enum {string} */
        outcome: "added" | "duplicate" | "updated" | "superseded" | "appended" | "archived" | "discarded" | "undone";
        path: string | null;
        /** @description A unified diff of this record alone. */
        diff: string;
        /** @description Close records that were kept. */
        related: {
          id: string;
          content: string;
          similarity: number;
          revision: string;
          /** @description Whether it seems to contradict the new record. */
          conflict: boolean;
          /** @description For an owner, in a dry run or a listed transaction. */
          record?: components["schemas"]["Record"];
        }[];
        /** @description Things worth telling the user. */
        notes: string[];
        operation: string;
        source: string | null;
        reason: string | null;
        /** @description For an owner, in a dry run or a listed transaction: the record as it was. */
        before?: components["schemas"]["Record"] | null;
        /** @description With `before`: the record as the change leaves it. */
        after?: components["schemas"]["Record"] | null;
        /** @description With `before`, if it is archived in favour of another record: that one. */
        successor?: components["schemas"]["Record"];
        /** @description With `before`, only in a stale step of a proposal: the record now, or null if deleted. */
        current?: components["schemas"]["Record"] | null;
      }[];
      /** @description How many `max_results` left out. */
      more_results?: number;
    };
    Transactions: {
      transactions: components["schemas"]["TransactionSummary"][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    Import: {
      /** @description Each is shaped like a line of the export, and needs `content`. */
      memories: components["schemas"]["Object"][];
      reason?: string;
      /** @description Replaces each item's. */
      scope?: string;
      /** @description Replaces each item's, except `sessions`. */
      domain?: string;
      /** @description Replaces each item's. */
      user_id?: string;
      /**
       * @description The least that each item gets.
       * @enum {string}
       */
      privacy?: "public" | "internal" | "sensitive" | "no-upload";
      /** @description Leaves health and money details open. By default an item that holds one and names no level becomes `sensitive`. */
      open_personal?: boolean;
      /** @description Says what would happen, and changes nothing. */
      dry_run?: boolean;
    };
    ImportReceipt: {
      /** @enum {string} */
      status: "applied" | "pending" | "rejected" | "preview";
      transactions: string[];
      results: {
        /** @enum {string} */
        outcome: "added" | "pending" | "present" | "skipped";
        id?: string;
        note?: string;
        note_keyed?: components["schemas"]["Message"];
        /** @description How a new memory is saved. */
        fields?: {
          title: string | null;
          /** @description Null if it is dated by the import. */
          recorded_at: string | null;
          scope: string;
          /** @enum {string} */
          kind: "fact" | "preference";
          /** @enum {string} */
          status: "current" | "proposed" | "unverified" | "executed" | "superseded" | "archived";
          /** @enum {string} */
          privacy: "public" | "internal" | "sensitive" | "no-upload";
        };
        /** @description A health or money detail in a new memory. */
        personal?: {
          /** @enum {string} */
          topic: "health" | "money";
          excerpt: string;
          kept_private: boolean;
        };
        /** @description As in an error. */
        code?: string;
        cause?: string;
        cause_keyed?: components["schemas"]["Message"];
      }[];
    };
    /** @description Other keys of its header come as further members. */
    ExportedMemory: {
      content: string;
      id: string;
      /** @description By default `preferences` for that kind, `projects` for a project scope, else `notes`. */
      domain: string;
      /** @enum {string} */
      status: "current" | "proposed" | "unverified" | "executed" | "superseded" | "archived" | "pending";
      /** @description A date such as 2026-09-11, or a time such as 2026-09-11T08:30:00Z. */
      recorded_at: string | null;
      source: string | null;
      supersedes: string | null;
      superseded_by: string | null;
      superseded_at: string | null;
      /** @enum {string} */
      confidence: "inferred" | "stated" | "verified";
      title: string | null;
      /** @description `global`, `user` or `project:<name>`. */
      scope: string;
      /** @description Whose memory it is; by default `local-user`. */
      user_id: string;
      /** @enum {string} */
      privacy: "public" | "internal" | "sensitive" | "no-upload";
      /** @enum {string} */
      kind: "fact" | "preference";
      /** @description Weights its rank; by default 0.5. */
      importance: number;
      /** @description A pinned record is in the profile, and nothing automatic expires, merges or replaces it. */
      pinned: boolean;
      /**
       * @description Whether every chat starts with it. `auto` leaves that to Memoor, and `never` also unpins it.
       * @enum {string}
       */
      in_profile: "auto" | "always" | "never";
      updated_at: string | null;
      /** @description When the fact began to hold, if not when it was recorded. */
      effective_at: string | null;
      /** @description When it stops being recalled. */
      expire_at: string | null;
      depends_on: string[];
      /** @description Records that seem to contradict it, although both are true. */
      distinct_from: string[];
      tags: string[];
      aliases: string[];
      /** @description Set from the checkout that it was saved in. */
      project_repository: string | null;
      /** @description The package of a monorepo that it is about, such as `packages/api`. It ranks first there. */
      project_package: string | null;
      /** @description Set from the token. In a request it counts as `source_client`. */
      client: string | null;
      /** @description The caller's claim, as `model` and `session_at` are. */
      source_client: string | null;
      model: string | null;
      session_at: string | null;
      /** @description Its file, from the top of the vault. */
      path: string;
      /** @description What a change to it sends as `expected_revision`. */
      revision: string;
      /** @description When it reached the vault. */
      created_at: string | null;
      /** @description Set on the caller's own proposal. */
      pending?: boolean;
      /** @description The transaction that proposes it. */
      transaction_id?: string;
      /** @description The version that it superseded. */
      replaced?: {
        id: string;
        recorded_at: string | null;
      };
      /** @description What `source` names. */
      source_record?: {
        id: string;
        content: string;
        path: string;
      };
      /** @description What words such as `tomorrow` meant when they were said: `tomorrow=2026-12-31`. */
      relative_dates?: string;
      /** @description When one note is read: its own properties as a Markdown list, as models get them. */
      properties_text?: string;
      /** @description In recall: relevance weighted by importance. */
      score?: number;
      /** @description In recall: the cosine, if there are vectors. */
      similarity?: number | null;
      /** @description In recall: older memories on its subject, which it may outdate. */
      newer_than?: string[];
      /** @description In recall, if asked for. */
      explain?: {
        /** @description The share of the question's words in it, by rarity. */
        words: number;
        /** @description How near it is to a time that the question names. */
        time: number;
        /** @description Whether it ranks lower for its scope. */
        other_scope: boolean;
      };
      /** @description Whether `content` is only a part of the text. */
      truncated?: boolean;
      /** @description In recall, if asked for: what it rests on. */
      reasons?: components["schemas"]["Reason"][];
      /** @description If it has changed: its versions with their fields, the present one first. */
      history?: ({
        content: string;
        /** @description Null for an edit by hand that is not committed yet. */
        changed_at: string | null;
        /** @description The client. Null for an edit by hand. */
        changed_by: string | null;
        approved_by: string | null;
        /** @description The outcome of the transaction. */
        change: string | null;
      } & {
        [key: string]: unknown;
      })[];
    };
    Bytes: string;
    UploadQuery: {
      /** @description From the reply to the first piece. */
      upload?: string;
      /** @description How many bytes were sent before. */
      offset?: number;
    };
    Upload: {
      upload: string;
      size: number;
    };
    FileImport: {
      /** @description A file sent in pieces, in place of the body. */
      upload?: string;
      /** @description The file's name. */
      name?: string;
      /** @description As `memoor import --format` takes it; by default detected. */
      format?: string;
      /** @description Also keeps conversations, in `sessions`. */
      conversations?: boolean;
      /** @description Also streams a `new` event for each new memory. */
      list_new?: boolean;
      /** @description Replaces each item's. */
      scope?: string;
      /** @description Replaces each item's, except `sessions`. */
      domain?: string;
      /** @description Replaces each item's. */
      user_id?: string;
      /**
       * @description The least that each item gets.
       * @enum {string}
       */
      privacy?: "public" | "internal" | "sensitive" | "no-upload";
      /** @description Leaves health and money details open. By default an item that holds one and names no level becomes `sensitive`. */
      open_personal?: boolean;
      /** @description Says what would happen, and changes nothing. */
      dry_run?: boolean;
    };
    ImportEvent: {
      /** @enum {string} */
      event: "progress" | "skipped" | "warning" | "personal" | "new" | "done";
      /** @description As in an error. */
      code?: string;
      cause?: string;
      cause_keyed?: components["schemas"]["Message"];
      /** @enum {string} */
      topic?: "health" | "money";
      excerpt?: string;
      kept_private?: boolean;
      /** @description The file, line and item. */
      where?: string;
      memory?: {
        title: string | null;
        /** @description Null if it is dated by the import. */
        recorded_at: string | null;
        scope: string;
        /** @enum {string} */
        kind: "fact" | "preference";
        /** @enum {string} */
        status: "current" | "proposed" | "unverified" | "executed" | "superseded" | "archived";
        /** @enum {string} */
        privacy: "public" | "internal" | "sensitive" | "no-upload";
        /** @description At most its first 16 KiB. */
        content: string;
        truncated: boolean;
        /** @description Whether `open_personal` decides its level. */
        is_personal: boolean;
      };
      /** @description Bytes read, of `total`. */
      done?: number;
      total?: number;
      added?: number;
      pending?: number;
      present?: number;
      skipped?: number;
      /** @description New memories with a health or money detail. */
      personal?: number;
      /** @description For transcripts. */
      turns?: components["schemas"]["KeptTurns"];
      format?: string;
      dry_run?: boolean;
      unread_conversations?: number;
      unread_files?: number;
      /** @description The first five of those files. */
      unread_names?: string[];
      /** @description If an export lacks the saved memories: why, and where to copy them from. */
      no_memories?: string;
      no_memories_keyed?: components["schemas"]["Message"];
      /** @description Users other than the default one; at most 20. */
      users?: string[];
      /** @description The start of the first new memories, each after its title. */
      sample?: string[];
      transactions?: string[];
      /** @description Why it stopped early, if it did. */
      error?: components["schemas"]["Object"];
    };
    NewClient: {
      name: string;
      /**
       * @description By default `propose`.
       * @enum {string}
       */
      role?: "read" | "propose" | "add" | "write" | "owner";
      /** @description The one user whose records it may use. */
      user?: string | null;
      /** @description None means any. */
      domains?: string[] | null;
      /** @description None means any. */
      scopes?: string[] | null;
      /** @description The scope of a request that names none. */
      default_scope?: string | null;
      /**
       * @description Its ceiling; by default `internal`.
       * @enum {string|null}
       */
      privacy?: "public" | "internal" | "sensitive" | "no-upload" | null;
      /** @description Whether its chats start with the profile; by default they do. */
      profile?: boolean | null;
      /** @description A span such as `30d`, or a date or time. */
      expires?: string | null;
    };
    /** @description Null lifts a limit. */
    ClientLimits: {
      /**
       * @description By default `propose`.
       * @enum {string}
       */
      role?: "read" | "propose" | "add" | "write" | "owner";
      /** @description The one user whose records it may use. */
      user?: string | null;
      /** @description None means any. */
      domains?: string[] | null;
      /** @description None means any. */
      scopes?: string[] | null;
      /** @description The scope of a request that names none. */
      default_scope?: string | null;
      /**
       * @description Its ceiling; by default `internal`.
       * @enum {string|null}
       */
      privacy?: "public" | "internal" | "sensitive" | "no-upload" | null;
      /** @description Whether its chats start with the profile; by default they do. */
      profile?: boolean | null;
      /** @description A span such as `30d`, or a date or time. */
      expires?: string | null;
    };
    Client: {
      name: string;
      /**
       * @description By default `propose`.
       * @enum {string}
       */
      role: "read" | "propose" | "add" | "write" | "owner";
      /** @description The one user whose records it may use. */
      user: string | null;
      /** @description None means any. */
      domains: string[] | null;
      /** @description None means any. */
      scopes: string[] | null;
      /** @description The scope of a request that names none. */
      default_scope: string | null;
      /**
       * @description Its ceiling.
       * @enum {string}
       */
      privacy: "public" | "internal" | "sensitive" | "no-upload";
      /** @description Whether its chats start with the profile. */
      profile: boolean;
      /** @description The name on what it writes: numbered, if a revoked client had its `name`. */
      author: string;
      /** @description Whether it connects by OAuth, and so cannot have `owner` or `no-upload`. */
      oauth: boolean;
      expires_at: string | null;
      created_at: string | null;
      last_used_at: string | null;
      revoked_at: string | null;
    };
    Clients: {
      clients: components["schemas"]["Client"][];
    };
    Grant: {
      name: string;
      /**
       * @description By default `propose`.
       * @enum {string}
       */
      role: "read" | "propose" | "add" | "write" | "owner";
      /** @description The one user whose records it may use. */
      user: string | null;
      /** @description None means any. */
      domains: string[] | null;
      /** @description None means any. */
      scopes: string[] | null;
      /** @description The scope of a request that names none. */
      default_scope: string | null;
      /**
       * @description Its ceiling.
       * @enum {string}
       */
      privacy: "public" | "internal" | "sensitive" | "no-upload";
      /** @description Whether its chats start with the profile. */
      profile: boolean;
      /** @description The name on what it writes: numbered, if a revoked client had its `name`. */
      author: string;
      /** @description Whether it connects by OAuth, and so cannot have `owner` or `no-upload`. */
      oauth: boolean;
      expires_at: string | null;
      created_at: string | null;
      last_used_at: string | null;
      revoked_at: string | null;
      /** @description Shown only this once. */
      token: string;
    };
    SignInLink: {
      /** @description It works once, and ends in its code. */
      url: string;
      expires_at: string;
    };
    NewSignIn: {
      code: string;
      /** @description How the owner knows this device. */
      name?: string;
    };
    /** @description Its cookie stands for the owner in requests with the header `X-Memoor-Page: 1`. */
    SignIn: {
      id: string;
      name: string;
      created_at: string;
      last_used_at: string;
      /** @description Whether it is the browser that asks. */
      current: boolean;
    };
    SignIns: {
      sign_ins: components["schemas"]["SignIn"][];
    };
    Authorization: {
      id: string;
      /** @description The program's own claim, which proves nothing. */
      client_name: string;
      /** @description Where an approval is sent. */
      redirect_host: string;
      /** @description A name that no client has. */
      suggested_name: string;
      expires_at: string;
    };
    Redirect: {
      /** @description Where the browser goes next. */
      redirect_to: string;
    };
    Connections: {
      connections: {
        client_name: string;
        /** @enum {string} */
        last_step: "registered" | "asked" | "denied" | "approved" | "token_issued" | "connected";
        at: string;
        /** @description The first refusal since that step. */
        error: string | null;
        error_keyed: components["schemas"]["Message"] | null;
      }[];
    };
    Opening: {
      /** @description Folders and pages. `/` is the whole vault. */
      paths?: string[];
      dry_run?: boolean;
    };
    ClosedPlaces: {
      places: {
        /** @description `POLICY.md` stands for its `commit_sensitive`. */
        path: string;
        /**
         * @description The highest level that is kept.
         * @enum {string}
         */
        privacy: "public" | "internal" | "sensitive" | "no-upload";
        /**
         * @description The lowest that opening gives.
         * @enum {string}
         */
        opens_to: "public" | "internal" | "sensitive" | "no-upload";
        records: number;
        /** @description The first few. */
        pages: string[];
      }[];
    };
    ReadQuery: {
      /** @description The name that it writes under. */
      client?: string;
      /** @description Only entries with this id, which then comes first in each. */
      memory?: string;
      /** @description How many of each entry to give; by default 3. */
      max_memories?: number;
      /** @description How many to a page; by default 50. */
      limit?: number;
      /** @description The `next_cursor` of the page before. */
      cursor?: string;
    };
    ReadEntry: {
      number: number;
      time: string;
      /** @description The name that it writes under. */
      client: string;
      /** @enum {string} */
      kind: "chat" | "agent" | "search" | "fetch" | "list" | "profile" | "pack" | "export" | "receipt";
      /** @description Where the client worked. */
      scope: string | null;
      /** @description How many memories it was given. */
      count: number;
      memories: {
        id: string;
        /** @description As it is now, and cut if long. Null if it is gone. */
        memory: components["schemas"]["Memory"] | null;
        /** @description Whether it came as part of the profile. */
        by_profile: boolean;
        /** @description Whether the memory is now kept from that client. */
        withheld: boolean;
      }[];
    };
    ReadEntries: {
      entries: components["schemas"]["ReadEntry"][];
      next_cursor: string | null;
      /** @description How long an entry is kept. Null is for ever. */
      kept_seconds: number | null;
    };
    Readers: {
      readers: {
        /** @description The name that it writes under. */
        client: string;
        times: number;
        last_at: string | null;
        /** @description Whether the memory is now kept from that client. */
        withheld: boolean;
      }[];
      /** @description How long an entry is kept. Null is for ever. */
      kept_seconds: number | null;
    };
    RecordId: {
      /** @description A memory's id. */
      id: string;
    };
    Withheld: {
      memories: components["schemas"]["Memory"][];
    };
    SetupQuery: {
      /**
       * @description Of the note; by default `en`.
       * @enum {string}
       */
      language?: "en" | "zh";
    };
    Setup: {
      public_url: string | null;
      /** @description Tells a chat when to use Memoor. It holds no facts. */
      routing_note: string;
    };
    Project: {
      scope: string | null;
      /** @description Its remote, or else its first commit. */
      repository: string | null;
      /** @description The folder of the monorepo's package. */
      package: string | null;
    };
    ProjectMove: {
      scope: string;
    };
    Checkouts: {
      checkouts: {
        scope: string;
        repository: string | null;
        folder: string;
      }[];
    };
    TurnSearch: {
      /** @description Without one, the newest turns are given. */
      query?: string;
      /** @description By default the token's, or else every scope. */
      scope?: string;
      cross_scope?: boolean;
      user_id?: string;
      /** @description By default 5. */
      limit?: number;
    };
    Turn: {
      id: string;
      /** @description The prompt after `User:`, and the final reply after `Agent:`. */
      content: string;
      truncated: boolean;
      agent: string;
      scope: string;
      project_package: string | null;
      /** @enum {string} */
      privacy: "public" | "internal" | "sensitive" | "no-upload";
      recorded_at: string;
    };
    Turns: {
      turns: components["schemas"]["Turn"][];
      /** @enum {string} */
      index: "fresh" | "stale" | "degraded";
    };
    Keeping: {
      keep: boolean;
      /** @description The scopes where it is turned off. */
      off_in: string[];
      /** @description Null for ever. */
      retention_seconds: number | null;
    };
    KeepingChange: {
      keep: boolean;
      /** @description Without one, altogether. */
      scope?: string;
    };
    TurnDeletion: {
      id?: string;
      scope?: string;
      all?: boolean;
    };
    DeletedTurns: {
      deleted: number;
    };
    Transcript: {
      /** @description Such as `claude-code`. */
      agent: string;
      /** @description The agent's own id for it. */
      session: string;
      folder?: string;
      /** @description As in `X-Memoor-Checkout`. */
      checkout?: string;
      /** @description In place of the checkout's. */
      scope?: string;
      turns: {
        time: string;
        prompt: string;
        reply?: string;
      }[];
      dry_run?: boolean;
    };
    KeptTurns: {
      added: number;
      present: number;
      /** @description Older than the retention. */
      expired: number;
      /** @description In a scope whose turns are not kept, or asking not to be. */
      turned_off: number;
      /** @description Added, but closed to clients for a health or money detail. */
      personal: number;
      proposals: number;
    };
    Purge: {
      /** @description Gives the diff and changes nothing. */
      dry_run?: boolean;
      /** @description Also cut the text out of other records. */
      quotes?: boolean;
      /** @description Clean only the vault's Git, and keep what is private. */
      history?: boolean;
    };
    HistoryPurge: {
      /** @description Lists the files and changes nothing. */
      dry_run?: boolean;
    };
    PurgeReport: {
      /** @enum {string} */
      status: "applied" | "pending" | "rejected" | "preview";
      revision: string;
      /** @description The record and its other versions. */
      ids: string[];
      /** @description Every text that goes; in a dry run only. */
      versions: {
        id: string;
        content: string;
      }[];
      /** @description The present files that change or go. */
      files: string[];
      /** @description How many get a new id. */
      commits: number;
      /** @description How many pending or rejected ones go. */
      proposals: number;
      /** @description How many of coding agents' kept turns go. */
      turns: number;
      /** @description The files that stay on the disk, out of Git. */
      kept: string[];
      /** @description Other records that keep the text. */
      also_in: string[];
      /** @description What is left for the owner to do. */
      remains: string[];
      remains_keyed: components["schemas"]["Message"][];
    };
    RepairReport: {
      /** @description Git objects that were put back exactly. */
      restored: number;
      /** @description Git objects that are gone for good. */
      lost: number;
      /** @description Commits that got a new id. */
      rewritten: number;
      notes: string[];
      notes_keyed: components["schemas"]["Message"][];
    };
    WholeId: {
      id: string;
    };
    SyncRequest: {
      /** @description Push, now and later, even if anyone can read the remote. */
      allow_public?: boolean;
      /** @description A file, folder or commit message whose secrets are false alarms. */
      allow_secret?: string;
      /** @description After a purge here: replace the remote's history. */
      replace_remote?: boolean;
      /** @description After a purge on another device: purge here too. */
      accept_purge?: boolean;
    };
    SyncStatus: {
      /** @enum {string} */
      state: "off" | "synced" | "pending" | "failed" | "halted" | "paused";
      remote: string | null;
      /** @description When a sync last succeeded. */
      synced_at: string | null;
      /**
       * @description What a halted sync waits for.
       * @enum {string|null}
       */
      needs: "release" | "allow_public" | "replace_remote" | "accept_purge" | "purge_history" | null;
      /** @description With `purge_history`: the first 20 that must stay out of Git. */
      files: {
        /** @description For a commit's message, `commit:` and the start of its id. */
        path: string;
        line: number;
        /** @enum {string} */
        reason: "private" | "secret";
      }[];
      /** @description How many others there are. */
      more_files: number;
      /** @description Why it failed or halted, and what to do. */
      detail: string | null;
      detail_keyed: components["schemas"]["Message"] | null;
      /** @description Those that this device follows. */
      pull_requests: number;
      /** @description Why pull requests are behind. */
      forge_detail: string | null;
      forge_detail_keyed: components["schemas"]["Message"] | null;
    };
    SyncReport: {
      /** @enum {string} */
      state: "off" | "synced" | "pending" | "failed" | "halted" | "paused";
      remote: string | null;
      /** @description When a sync last succeeded. */
      synced_at: string | null;
      /**
       * @description What a halted sync waits for.
       * @enum {string|null}
       */
      needs: "release" | "allow_public" | "replace_remote" | "accept_purge" | "purge_history" | null;
      /** @description With `purge_history`: the first 20 that must stay out of Git. */
      files: {
        /** @description For a commit's message, `commit:` and the start of its id. */
        path: string;
        line: number;
        /** @enum {string} */
        reason: "private" | "secret";
      }[];
      /** @description How many others there are. */
      more_files: number;
      /** @description Why it failed or halted, and what to do. */
      detail: string | null;
      detail_keyed: components["schemas"]["Message"] | null;
      /** @description Those that this device follows. */
      pull_requests: number;
      /** @description Why pull requests are behind. */
      forge_detail: string | null;
      forge_detail_keyed: components["schemas"]["Message"] | null;
      /** @description Commits. */
      received: number;
      /** @description Commits. */
      sent: number;
      /** @description Records and files that now exist twice. */
      conflicts: number;
      notes: string[];
      notes_keyed: components["schemas"]["Message"][];
    };
    Status: {
      version: string;
      revision: string;
      /** @description The caller's name. */
      client: string;
      /** @description The zone that days are counted in, such as `Asia/Shanghai`. */
      timezone: string;
      /** @description Those that the caller may see and are not retired. */
      records: number;
      index: {
        /** @enum {string} */
        state: "fresh" | "stale" | "degraded";
        /** @description Records that are not yet fully searchable. */
        pending: number;
        detail?: string | null;
        detail_keyed?: components["schemas"]["Message"] | null;
      };
      pending_transactions: number;
      writes_paused: boolean;
      problems: {
        path: string;
        line: number | null;
        message: string;
        message_keyed: components["schemas"]["Message"];
      }[];
      /** @description Its folder; for an owner only. */
      vault?: string | null;
      /** @description Whether programs on this machine need no token; for an owner only. */
      trust_local?: boolean;
      /** @description Set if Git's `commit.gpgsign` is on, which Memoor does not follow; for an owner only. */
      unsigned_commits?: boolean;
      /** @description For an owner only. */
      sync?: components["schemas"]["SyncStatus"];
      /** @description `held` or `released`, as POLICY.md says; for the owner of an adopted vault only. */
      adopted?: string;
    };
    Audit: {
      entries: {
        time: string;
        caller: string | null;
        operation: string;
        target: string | null;
        /** @description What became of it, or the code of its refusal. */
        result: string;
        transaction_id: string | null;
        revision: string | null;
      }[];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    Pause: {
      writes_paused: boolean;
    };
    Health: {
      /** @enum {string} */
      status: "ok" | "degraded";
      /** @enum {string} */
      index: "fresh" | "stale" | "degraded";
      /** @description Why it is degraded. */
      cause?: string;
    };
    Message: {
      /** @description Stable, such as `sync.remote_failed`. */
      key: string;
      /** @description The English text, with a `{}` for each argument. */
      format: string;
      args: (string | number | components["schemas"]["Message"])[];
    };
    Error: {
      error: {
        /** @description For programs to match on, such as `revision_conflict`. */
        code: string;
        message: string;
        /** @description What to do next; may be empty. */
        hint: string;
        message_keyed?: components["schemas"]["Message"];
        hint_keyed?: components["schemas"]["Message"] | null;
        /** @description On a conflict, the record as it is now. */
        current?: components["schemas"]["Memory"];
      };
    };
  };
  responses: never;
  parameters: never;
  requestBodies: never;
  headers: never;
  pathItems: never;
}
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
