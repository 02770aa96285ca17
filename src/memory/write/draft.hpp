#pragma once

#include <map>

#include "access/client.hpp"
#include "memory/results.hpp"
#include "record/transaction.hpp"
#include "vault/vault.hpp"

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

  /// Whether the caller may see it or not.
  Result<std::optional<vault::StoredRecord>> find(const std::string& id);
  /// A record that the caller may see and change. Unless `revision` is empty, it must be as it was then.
  Result<vault::StoredRecord> open(const std::string& id, const std::string& revision);
  /// Why a record cannot be changed by any transaction, if it cannot.
  Result<> check_changeable(const vault::StoredRecord& stored);
  /// Whether its page has no edits by hand.
  bool is_committed(const vault::StoredRecord& stored) {
    return vault_.store(stored.repo).is_committed(stored.version.path) == true;
  }
  /// Fails if the record's user, scope or domain is not one of the caller's.
  Result<> check_limits(const Record& record) const;

  /// The repository that a new record belongs in.
  vault::RepoId side_for(const Record& record);
  /// Whether even its name must stay out of the vault's Git.
  bool is_private(const vault::StoredRecord& stored) {
    return stored.repo == vault::RepoId::private_store || side_for(stored.record) == vault::RepoId::private_store;
  }
  /// Whether the draft can also change records there.
  bool can_touch(vault::RepoId side) const { return side_.value_or(side) == side; }

  /// The page that a target stands for, and the least privacy of a record written on it.
  struct Target {
    std::string path;
    Privacy privacy = Privacy::open;
  };
  Result<Target> target(vault::RepoId side, const std::string& path);

  /// Adds a record to a page, or to a new file named after `name`.
  Result<vault::StoredRecord> create(const Record& record, const std::string& page, std::string_view name);
  /// Changes a record. It moves if it is retired, brought back or given another domain, and to the private store if it
  /// must now stay out of the vault's Git.
  Result<vault::StoredRecord> change(const vault::StoredRecord& held, const Record& after);
  /// Keeps a record's present text under another id.
  Result<vault::StoredRecord> copy(const vault::StoredRecord& held, const Record& after);
  Result<> remove(const vault::StoredRecord& held);
  /// Whether the draft moves this record to the private store.
  bool withdraws(const std::string& id) const { return withdrawn_.contains(id); }

  /// One transaction's outcome. `receipt` has what the commit does not keep.
  struct Line {
    vault::Step step;
    Receipt receipt;
  };
  /// Notes what a transaction did, and whether that needs approval. Either record may be null.
  Line& note(Operation operation, Outcome outcome, const vault::StoredRecord* before, const vault::StoredRecord* after,
             const std::string& source, const std::string& reason);

  std::vector<Line>& lines() { return lines_; }
  const std::vector<vault::Edit>& edits() const { return edits_; }
  vault::RepoId side() const { return side_.value_or(vault::RepoId::vault); }
  /// Why the request waits for the owner; empty if it need not.
  const std::string& hold() const { return hold_; }

 private:
  Result<> claim(vault::RepoId side);
  Result<std::string> name_in_git(const std::string& id);
  Result<Record> with_aliases(Record record);
  Result<std::string> new_path(vault::RepoId side, const std::string& folder, const std::string& stem, bool is_unique);
  Result<std::string> path_after(const vault::StoredRecord& held, const Record& after);
  Result<vault::StoredRecord> stored_from(vault::Version version, const vault::StoredRecord* held);
  Result<vault::StoredRecord> put(const vault::StoredRecord* held, const Record& after, const std::string& path,
                                  std::string_view block);

  vault::Vault& vault_;
  const access::Client& caller_;
  Instant time_;
  std::optional<vault::RepoId> side_;
  std::vector<vault::Edit> edits_;
  std::map<std::string, size_t> positions_;
  std::vector<Line> lines_;
  std::string hold_;

  std::map<std::pair<vault::RepoId, std::string>, Target> targets_;
  /// For each folder that takes new files, the part of it being filled and how many files that has.
  std::map<std::string, std::pair<int, size_t>> filling_;
  std::set<std::string> new_paths_;
  std::set<std::string> withdrawn_;
};

}  // namespace memoor
