#pragma once

#include <map>
#include <span>

#include "memory/listing.hpp"
#include "memory/results.hpp"
#include "memory/vault_reader.hpp"

namespace memoor {

struct ListRequest {
  /// A lower ceiling than the caller's own.
  std::optional<Privacy> privacy;
  MemoryFilter filter;
  /// By default, records that are neither retired nor expired. A retired `status` implies `all`.
  vault::Selection::Subset subset = vault::Selection::Subset::live;
  std::optional<Status> status;
  std::optional<Kind> kind;
  std::optional<bool> pinned;
  PageRequest page;
};

/// Reads records by id and in lists. A record that the caller may not see does not exist. Any thread may call it.
class Reads {
 public:
  explicit Reads(VaultReader& reader) : reader_(reader) {}

  /// By its id or its handle.
  Result<Memory> get(const access::Client& caller, std::string_view id) const;
  /// Several at one moment, by id. Those that are not found are left out.
  Result<std::map<std::string, Memory>> get_all(const access::Client& caller, std::span<const std::string> ids) const;

  /// Newest first, starting with the record as it is now.
  Result<std::vector<Memory>> history(const access::Client& caller, std::string_view id_or_handle) const;

  /// Newest first.
  Result<Listing<Memory>> list(const access::Client& caller, const ListRequest& request) const;

  Result<std::vector<Domain>> domains(const access::Client& caller) const;
  /// The scopes that have records which are not retired.
  Result<std::vector<ScopeCount>> scopes(const access::Client& caller) const;

  /// `INDEX.md` or `POLICY.md`, as `root_page_for` gives it.
  Result<std::string> root_page(const access::Client& caller, std::string_view path) const;

  /// The vault's last commit.
  Result<std::string> revision() const;

 private:
  VaultReader& reader_;
};

}  // namespace memoor
