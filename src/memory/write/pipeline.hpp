#pragma once

#include <functional>

#include "access/audit_log.hpp"
#include "access/registry.hpp"
#include "memory/write/draft.hpp"
#include "memory/write/writer.hpp"

namespace memoor {

/// What every write request has, besides what it changes.
struct WriteOptions {
  std::string reason;
  bool dry_run = false;
  /// The caller's idempotency key, or empty.
  std::string key;
  /// Equal for requests that ask for the same thing, so that a retry is recognised.
  std::string fingerprint;
  /// Fails if any text of the request holds a secret.
  Result<> secret_scan;
};

/// A change that is ready for the writer.
struct PlannedWrite {
  std::string key, fingerprint;
  bool dry_run = false;
  bool is_list = false;
  /// Runs on the writer's thread, perhaps more than once.
  std::function<Result<>(Draft&)> plan;
};

/// How an attempt appears in the audit log. A refused attempt is one line with `operation` and `target`. An accepted
/// attempt has one line for each receipt, with that item's name from `operations`, or else `operation`.
struct AuditLabel {
  std::string operation, target;
  std::vector<std::string> operations;
};

/// The path that every write takes: checks, draft, commit or proposal, receipts, audit. Any thread but the writer's may
/// call it.
class Pipeline {
 public:
  Pipeline(VaultReader& reader, Writer& writer, const access::Registry& registry, access::AuditLog& audit,
           std::function<void()> on_proposal = {})
      : reader_(reader), writer_(writer), registry_(registry), audit_(audit), on_proposal_(std::move(on_proposal)) {}

  /// Calls `act(*request)` if the caller has the role and the request holds no secret, and audits the attempt. A
  /// request that could not be parsed comes as its error, since that attempt is audited too.
  template <class Request, class Act>
  Result<Receipts> handle(const access::Client& caller, access::Role role, std::string_view action,
                          const AuditLabel& label, const Result<Request>& request, Act act) const {
    const auto attempt = [&]() -> Result<Receipts> {
      TRY(require_role(caller, role, action));
      if (!request) return std::unexpected(request.error());
      TRY(request->secret_scan);
      return act(*request);
    };
    return audited(caller, label, attempt());
  }

  /// Drafts the change, and then previews it, commits it or saves it as a proposal. A retry gets the first answer.
  Result<Receipts> apply(const access::Client& caller, const PlannedWrite& write) const;

  /// Puts an attempt in the audit log, and passes its result on.
  Result<Receipts> audited(const access::Client& caller, const AuditLabel& label, Result<Receipts> result) const;

 private:
  Result<Receipts> stage(vault::Vault& vault, const access::Client& caller, const PlannedWrite& request,
                         const std::string& fresh_id) const;

  VaultReader& reader_;
  Writer& writer_;
  const access::Registry& registry_;
  access::AuditLog& audit_;
  std::function<void()> on_proposal_;
};

std::string new_transaction_id();

/// The transaction id for an idempotency key. It is the key itself if that can name a branch and no other client has
/// used it, and otherwise a hash.
Result<std::string> id_for_key(vault::View& view, const std::string& client, const std::string& key);
[[nodiscard]] std::unexpected<Error> key_reused(std::string_view key);

/// The commit that makes these edits in a repository, on top of everything that is staged there.
Result<vault::PendingCommit> prepare_commit(vault::Vault& vault, vault::RepoId repo, vault::CommitMetadata metadata,
                                            std::span<const vault::Edit> edits);

}  // namespace memoor
