#pragma once

// What a restore goes by in the home that it replaces. Any part of that home may be damaged or gone.

#include <map>

#include "record/policy.hpp"
#include "support/home.hpp"
#include "vault/catalog.hpp"

namespace memoor::restore {

/// A record as the files have it.
struct ListedRecord {
  vault::RepoId repo = vault::RepoId::vault;
  std::string hash;
  /// The start of its text.
  std::string excerpt;
  /// By its header and the policy.
  Privacy privacy = Privacy::open;
  bool is_retired = false;
};
using Inventory = std::map<std::string, ListedRecord>;

/// The records in the readable files of a vault and of the home's private store, by id.
Inventory list_records(const Path& vault, const Home& home, const Policy& policy);

/// The policy in force in a home that is not in use, whose vault is inside it. Keeps these rules from then on.
Result<Policy> load_policy(const Home& home, std::span<const FolderRule> to_keep = {});

struct UsedHome {
  Home home;
  Path vault;
  /// Has a copy of each sound database, of the kept rules, and of the last POLICY.md that could be read.
  Home copy;
  /// Whether `state/` has been used, and whether the backup was made from it or from an earlier restore of it.
  bool has_state = false, is_same_home = false;
  bool has_ledger = false;
  Policy policy;
  Inventory records;

  /// Changes nothing in the home, and works while a server runs. Gives nothing for a new or empty home.
  static Result<std::optional<UsedHome>> read(const Home& home, const Path& vault, const Home& staged, Home copy);
};

}  // namespace memoor::restore
