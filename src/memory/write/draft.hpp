#pragma once

#include "access/client.hpp"
#include "memory/results.hpp"
#include "memory/write/path_allocator.hpp"
#include "record/transaction.hpp"

namespace memoor {

/// One request's changes to records, gathered before anything is staged. Later changes see the earlier ones.
class Draft {
 public:
  Draft(vault::Vault& vault, const access::Client& caller, Instant time)
      : vault_(vault), caller_(caller), time_(time) {}

  vault::View& view() { return vault_.view(); }
  const Policy& policy() { return view().policy(); }
  const access::Client& caller() const { return caller_; }
  Instant time() const { return time_; }

  /// The record with this id, even if the caller may not see it.
  Result<std::optional<vault::StoredRecord>> find(const std::string& id);
  /// A record that the caller may see and change. If `revision` is given, the record must be unchanged since then.
  Result<vault::StoredRecord> open(const std::string& id, const std::string& revision);
  /// Fails if the record can only be edited by hand.
  Result<> check_changeable(const vault::StoredRecord& stored);
  /// Whether the record's page has no uncommitted edits.
  bool is_committed(const vault::StoredRecord& stored) {
    return vault_.store(stored.repo).is_committed(stored.version.path) == true;
  }
  /// Fails if the record's user, scope or domain is outside the caller's limits.
  Result<> check_limits(const Record& record) const;

  /// The repository that a new record belongs in.
  vault::RepoId repo_for(const Record& record);
  /// Whether even the record's id must stay out of the vault's Git.
  bool is_private(const vault::StoredRecord& stored) {
    return stored.repo == vault::RepoId::private_store || repo_for(stored.record) == vault::RepoId::private_store;
  }
  /// A draft becomes one commit, so its first change decides which repository it can write to.
  bool can_write_to(vault::RepoId repo) const { return repo_.value_or(repo) == repo; }
  Result<PathAllocator::Target> target(vault::RepoId repo, const std::string& path) {
    return paths_.target(repo, path);
  }

  /// Adds a record to a page. With an empty `page` it goes to a new file named after `name`.
  Result<vault::StoredRecord> create(const Record& record, const std::string& page, std::string_view name);
  /// Changes a record. It moves to the private store if it must now stay out of the vault's Git.
  Result<vault::StoredRecord> change(const vault::StoredRecord& existing, const Record& after);
  /// Saves a retired copy of a record under the id that `after` has.
  Result<vault::StoredRecord> copy(const vault::StoredRecord& existing, const Record& after);
  Result<> remove(const vault::StoredRecord& existing);
  /// Gives a record that this draft has created an earlier version, the oldest first. Gives false, and leaves it out,
  /// if it is too private for that repository. For owners.
  Result<bool> restore(const Record& version, const vault::Origin& origin);
  std::vector<vault::RestoredVersion>& restored() { return restored_; }
  /// Whether the draft moves this record to the private store.
  bool withdraws(const std::string& id) const { return withdrawn_.contains(id); }

  /// The outcome of one transaction: what the commit records, and what the caller is told.
  struct Step {
    vault::Step metadata;
    Receipt receipt;
  };
  /// Records what a transaction did, and decides whether that needs approval. Either record may be null.
  Result<> add_step(Operation operation, Outcome outcome, const vault::StoredRecord* before,
                    const vault::StoredRecord* after, const std::string& source, const std::string& reason);

  std::vector<Step>& steps() { return steps_; }
  const std::vector<vault::Edit>& edits() const { return edits_; }
  vault::RepoId repo() const { return repo_.value_or(vault::RepoId::vault); }
  /// Why the request needs the owner's approval; empty if it does not.
  const std::string& approval_reason() const { return approval_reason_; }

 private:
  Result<> choose_repo(vault::RepoId repo);
  Result<std::string> name_in_git(const std::string& id);
  Result<Record> with_aliases(Record record);
  Result<vault::StoredRecord> stored_from(vault::Version version, const vault::StoredRecord* existing);
  Result<vault::StoredRecord> put(const vault::StoredRecord* existing, const Record& after, const std::string& path,
                                  std::string_view block);

  vault::Vault& vault_;
  const access::Client& caller_;
  Instant time_;
  PathAllocator paths_{vault_};
  std::optional<vault::RepoId> repo_;
  std::vector<vault::Edit> edits_;
  /// Each record's index in `edits_`.
  std::map<std::string, size_t> positions_;
  std::vector<Step> steps_;
  std::string approval_reason_;
  std::set<std::string> withdrawn_;
  std::vector<vault::RestoredVersion> restored_;
  /// The name of their temporary pages.
  std::string restored_name_;
};

}  // namespace memoor
