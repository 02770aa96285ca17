#pragma once

// The path that every write takes, from its draft to its receipts.

#include "memory/core.hpp"
#include "memory/draft.hpp"

namespace memoor {

struct WriteRequest {
  /// The caller's key for retries, or empty.
  std::string key;
  std::string fingerprint;
  bool dry_run = false;
  bool is_list = false;
  /// Runs on the writer's thread, perhaps more than once.
  std::function<Result<>(Draft&)> plan;
};

/// Drafts the request, and then previews it, commits it or holds it for approval. A retry gets the first answer.
Result<Receipts> land(Core& core, const access::Client& caller, const WriteRequest& request);

Result<> refuse_if_paused(Core& core);

std::string new_transaction_id();

/// A key serves as the transaction's id if it can name a branch, and no other client has used it.
Result<std::string> id_for_key(vault::View& view, const std::string& client, const std::string& key);
[[nodiscard]] std::unexpected<Error> key_reused(std::string_view key);

/// The files that make these edits in a repository, as it will be once all that is staged has landed.
Result<vault::PendingCommit> landing_of(vault::Vault& vault, vault::RepoId side, vault::CommitMetadata note,
                                        std::span<const vault::Edit> edits);

/// Puts an attempt in the audit log, and passes its result on. `operation` and `target` describe one that was refused,
/// and any other if `operations` gives none for a receipt.
struct Audited {
  std::string operation, target;
  std::vector<std::string> operations;
};
Result<Receipts> audited(Core& core, const access::Client& caller, const Audited& what, Result<Receipts> result);

}  // namespace memoor
