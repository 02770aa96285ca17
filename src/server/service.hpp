#pragma once

// The one way into a vault. Front ends pass on who is asking and the request as JSON, in the shape that REST documents;
// every rule and check is behind these calls. Any thread may call them. Reads never wait for a write.

#include <memory>

#include "access/audit.hpp"
#include "access/client.hpp"
#include "access/lifetimes.hpp"
#include "embedding/embedder.hpp"
#include "memory/results.hpp"
#include "platform/files.hpp"
#include "record/transaction.hpp"

namespace memoor {

struct Core;
class ClosedNotes;
class Graph;
class OAuth;
class Purge;
class Repair;
class SignIns;
class Syncing;
class Tidy;
class Transfer;

/// What `on_similar: auto` merges: the same words, only the very same text, or also whatever is close in meaning.
enum class MergeMode { same, off, similar };
inline constexpr std::array<std::string_view, 3> kMergeModeNames = {"same", "off", "similar"};
constexpr const auto& names_of(MergeMode) { return kMergeModeNames; }

/// How long things are kept. Unset means for ever.
struct Retention {
  std::optional<std::chrono::seconds> sessions;
  std::optional<std::chrono::seconds> audit;
  std::optional<std::chrono::seconds> rejected = std::chrono::days(30);
  std::optional<std::chrono::seconds> replay = std::chrono::days(30);
};

/// The webhook that tells the owner of new proposals.
struct NotifyOptions {
  /// Empty means none.
  std::string url;
  std::string token;
  /// Where a tap on the notification leads.
  std::string link;
  /// The least time between two notifications.
  std::chrono::seconds interval{60};
};

struct SyncOptions {
  /// The name or address of a Git remote. Empty means that nothing is pushed.
  std::string remote;
  /// How often to look for what other devices have pushed.
  std::chrono::seconds interval{60};
  bool commit_edits = true;
  /// How long a file edited by hand must rest before it is committed.
  std::chrono::seconds quiet{30};
};

/// The GitHub, Gitea or Forgejo server on which proposals are also pull requests.
struct ForgeOptions {
  /// Empty means none.
  std::string url;
  /// `owner/name`.
  std::string repository;
  std::string token;
};

/// The OpenAI-compatible chat model that drafts proposals.
struct ChatOptions {
  /// Empty means none.
  std::string url;
  std::string key;
  std::string model;
  Privacy privacy = Privacy::internal;
  /// Whether it also proposes what to keep from finished gateway conversations.
  bool sort_conversations = false;
};

struct TidyOptions {
  /// Unset means only on request.
  std::optional<std::chrono::seconds> every = std::chrono::days(7);
  /// When a proposal has waited too long, and when a fact has gone too long without being confirmed.
  std::chrono::seconds pending_after = std::chrono::days(14);
  std::chrono::seconds unconfirmed_after = std::chrono::days(365);
};

struct ServiceOptions {
  /// Holds `state/` and `index/`.
  Path home;
  Path vault;
  embedding::Options embedding;
  /// The cross-encoder's hub name or folder. Empty means none.
  std::string rerank;
  /// Of a PostgreSQL database. Empty means the embedded index.
  std::string index_url;
  /// The most private records that it is sent.
  Privacy index_privacy = Privacy::internal;
  std::optional<double> min_score;
  MergeMode merge = MergeMode::same;
  double repeat_threshold = 0.86;
  Retention retention;
  access::Lifetimes lifetimes;
  NotifyOptions notify;
  SyncOptions sync;
  ForgeOptions forge;
  ChatOptions chat;
  TidyOptions tidy;
};

/// Looking at records. What the caller may not see does not exist.
class Reads {
 public:
  explicit Reads(Core& core) : core_(core) {}

  /// `query`, `scope`, `user_id`, `domains`, `limit` (10, at most 100), `min_score`, `max_tokens`, `as_of`,
  /// `include_history`, `cross_scope`, `explain`, and `privacy`, a ceiling lower than the caller's own.
  Result<Recall> recall(const access::Client& caller, const Json& request) const;

  /// Notes to hand to a model: pinned preferences, then what answers `query`, or else the records of `domains`, or else
  /// those of `scope`. Also `user_id`, `max_tokens` (2,000), `privacy` (`internal`; never above the caller's ceiling)
  /// and `instructions`, which adds how to write a transaction back.
  Result<ContextPack> context(const access::Client& caller, const Json& request) const;

  /// Those that `context` starts with for this `scope` and `user_id`, the weightiest first.
  Result<std::vector<Memory>> pinned_preferences(const access::Client& caller, const Json& request) const;

  Result<Memory> get(const access::Client& caller, std::string_view id) const;
  /// The same for several at one moment, by id. Those that are not found are left out.
  Result<std::map<std::string, Memory>> get_all(const access::Client& caller, std::span<const std::string> ids) const;

  /// Newest first, the record as it is now included.
  Result<std::vector<Memory>> history(const access::Client& caller, std::string_view id) const;

  /// Newest first. `scope`, `domain`, `status` (one of them, `pending` or `all`; by default what is neither retired nor
  /// expired), `user_id`, `client`, `kind`, `pinned`, `privacy` (a ceiling), `limit` (50, at most 1,000), `cursor`.
  Result<Listing<Memory>> list(const access::Client& caller, const Json& request) const;

  Result<std::vector<Domain>> domains(const access::Client& caller) const;
  /// Those with records that are not retired.
  Result<std::vector<ScopeSize>> scopes(const access::Client& caller) const;

  /// The text of `INDEX.md` or `POLICY.md`, less anything that names what the caller may not see.
  Result<std::string> guide(const access::Client& caller, std::string_view path) const;

  Result<VaultStatus> status(const access::Client& caller) const;

 private:
  Core& core_;
};

/// Changing records. Each call returns once its commit is on the disk and has been read back.
class Writes {
 public:
  explicit Writes(Core& core) : core_(core) {}

  Result<Receipts> submit(const access::Client& caller, const Envelope& envelope, const Json& body) const;

  /// Archives all that match, as one transaction: at least one of `scope`, `domain`, `tag`, `client`, `source`,
  /// `user_id`, `status` and `before`; also `reason` and `dry_run`. Pinned records are left unless `include_pinned`.
  Result<Receipts> archive_matching(const access::Client& caller, const Json& request, std::string_view key) const;

  /// Moves every record of scope `from` to scope `into`, as one transaction. Also `reason` and `dry_run`.
  Result<Receipts> merge_scopes(const access::Client& caller, const Json& request, std::string_view key) const;

  /// Ends a conflict between the two `ids`. `keep` is one of them, which archives the other, or `both`. Also
  /// `expected_revisions`, `reason` and `dry_run`. Without revisions, it goes by what `conflicts` showed the caller.
  Result<Receipts> resolve_conflict(const access::Client& caller, const Json& request, std::string_view key) const;

 private:
  Core& core_;
};

/// Looking at transactions and conflicts, and the owner's decisions on transactions.
class Review {
 public:
  explicit Review(Core& core) : core_(core) {}

  /// Newest first. `status` (`applied`, `pending` or `rejected`), `max_results` for each, `limit` (50, at most 1,000),
  /// `cursor`.
  Result<Listing<TransactionSummary>> transactions(const access::Client& caller, const Json& request) const;
  Result<TransactionSummary> transaction(const access::Client& caller, std::string_view id) const;

  /// `limit` (50, at most 1,000), `cursor`.
  Result<Listing<Conflict>> conflicts(const access::Client& caller, const Json& request) const;

  /// Each takes `reason`. Repeating one is harmless. An approval also takes `edits`, a list of `{id, content}` that
  /// rewords what was proposed.
  Result<Receipts> approve(const access::Client& caller, std::string_view id, const Json& request) const;
  Result<Receipts> reject(const access::Client& caller, std::string_view id, const Json& request) const;
  /// Also takes `dry_run`, and a key for retries.
  Result<Receipts> undo(const access::Client& caller, std::string_view id, const Json& request,
                        std::string_view key) const;

 private:
  Core& core_;
};

/// A client with its new token, which is shown this once. JSON: the client's fields and `token`.
struct Grant {
  access::Client client;
  std::string token;
};
Json to_json(const Grant& grant);

/// Running the place. All but `authenticate` is for owners.
class Admin {
 public:
  explicit Admin(Core& core) : core_(core) {}

  /// `unauthorized` for a token that is unknown, revoked or expired.
  Result<access::Client> authenticate(std::string_view token) const;

  /// `name`, `role` (`propose`), `user`, `domains`, `scopes`, `default_scope`, `privacy`, and `expires`, a span or a
  /// time.
  Result<Grant> add_client(const access::Client& caller, const Json& request) const;
  /// The same fields but `name`. Null lifts a limit.
  Result<access::Client> update_client(const access::Client& caller, std::string_view name, const Json& request) const;
  Result<Grant> rotate_client(const access::Client& caller, std::string_view name) const;
  Result<access::Client> revoke_client(const access::Client& caller, std::string_view name) const;
  Result<std::vector<access::Client>> clients(const access::Client& caller) const;

  Result<> set_paused(const access::Client& caller, bool paused) const;

  /// Newest first. `caller`, `target`, `limit` (50, at most 1,000), `cursor`.
  Result<Listing<access::Attempt>> audit(const access::Client& caller, const Json& request) const;

  /// Reads every file and commit again. Returns when keywords are searchable; vectors follow.
  Result<> reindex(const access::Client& caller) const;

 private:
  Core& core_;
};

class Service {
 public:
  /// Takes the OS locks on the home and the vault, creates a missing vault and finishes any interrupted write. It does
  /// not wait for the model or the index. If another process holds a lock, the error is `already_exists`.
  static Result<std::unique_ptr<Service>> open(const ServiceOptions& options);

  /// Finishes the writes that were accepted.
  ~Service();

  Reads reads() const { return Reads(*core_); }
  Writes writes() const { return Writes(*core_); }
  Review review() const { return Review(*core_); }
  Admin admin() const { return Admin(*core_); }
  SignIns sign_ins() const;
  OAuth oauth() const;
  Syncing sync() const;
  Transfer transfer() const;
  Purge purge() const;
  Repair repair() const;
  Tidy tidy() const;
  Graph graph() const;
  ClosedNotes closed_notes() const;

  /// The files that `open` added to lay the vault out. Empty if it was complete.
  const std::vector<std::string>& created_files() const;
  /// Whether the vault was adopted, and its own notes and history have not been released.
  bool is_held() const;

 private:
  explicit Service(std::unique_ptr<Core> core);

  std::unique_ptr<Core> core_;
};

}  // namespace memoor
