#pragma once

// Which records may be given to a model unasked, and which of them matter most.

#include "access/client.hpp"
#include "vault/view.hpp"

namespace memoor {

/// Whom and what a model's context is about.
struct ContextSubject {
  /// Empty means the caller's default.
  std::string scope, user_id;
  /// The privacy ceiling. The caller's own ceiling still applies.
  Privacy privacy = Privacy::internal;
};

/// A subject with the caller's defaults and limits applied.
struct ContextFilter {
  ContextFilter(const access::Client& caller, const ContextSubject& subject, Instant now);

  /// Selects the live records of these scopes and domains that the reader may see. Empty lists mean any. Nothing if the
  /// reader may see none.
  std::optional<vault::Selection> selection(const std::vector<std::string>& scopes,
                                            const std::vector<std::string>& domains = {}) const;

  /// The record as its file has it now, if it is still live, visible and in the same scope.
  Result<std::optional<vault::StoredRecord>> confirm(vault::View& view, const vault::StoredRecord& indexed) const;

  /// Puts pinned records first and those of the reader's package next, and then orders by importance and age.
  void rank(std::vector<vault::StoredRecord>& records) const;

  /// The caller, limited to one user and to the subject's privacy ceiling.
  access::Client reader;
  std::string scope;
  /// Whether the caller may see that user's records.
  bool is_user_allowed = true;
  Instant time;
};

/// The scope, with the scopes whose records apply everywhere.
std::vector<std::string> with_shared_scopes(const std::string& scope);

}  // namespace memoor
