#pragma once

#include <map>

#include "server/service.hpp"
#include "tidy/case.hpp"

namespace memoor::tidy {

/// Says whether records make a finding. A run and every later look at its findings go by it, so that a transaction is
/// always made from the records as they are. Use one for one request.
class Inspector {
 public:
  explicit Inspector(const TidyOptions& options) : options_(options) {}

  /// For any kind but `old_proposal`.
  Verdict inspect(vault::View& view, FindingKind kind, Records records);
  Verdict inspect(vault::View& view, const vault::TransactionInfo& proposal) const;

  /// The finding, if it still stands, with its records as their files have them.
  Verdict recheck(vault::View& view, const Entry& entry);

 private:
  Verdict as_expired(vault::View& view, const vault::StoredRecord& stored) const;
  Verdict as_unconfirmed(vault::View& view, const vault::StoredRecord& stored) const;
  Verdict as_changed(vault::View& view, const vault::StoredRecord& stored) const;
  Verdict as_broken(vault::View& view, const vault::StoredRecord& stored);
  Result<bool> is_bare_page(vault::View& view, const std::string& name);

  const TidyOptions& options_;
  Instant time_ = now();
  access::Client owner_ = access::local_owner();
  /// Each is read when it is first needed.
  std::optional<std::set<std::string>> bare_pages_;
  std::optional<std::map<Digest, vault::TransactionInfo>> proposals_;
};

}  // namespace memoor::tidy
