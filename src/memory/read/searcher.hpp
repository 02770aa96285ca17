#pragma once

#include "memory/read/reads.hpp"
#include "search/engine.hpp"

namespace memoor {

struct SearchRequest {
  std::string query;
  /// Its filters and its page mean what they do in a list. `kind`, `pinned` and proposals are not supported.
  ListRequest list;
};

struct SearchResult {
  /// For a long record, its `content` is the passage.
  Memory memory;
  /// False for one that is only among the nearest.
  bool is_sure = true;
  /// Where a long record matched: the start and the end in its whole text, in code points.
  std::optional<std::pair<size_t, size_t>> passage;
};

struct SearchPage {
  Listing<SearchResult> results;
  search::Health index;
};

/// The values that records have, retired ones included, for the filters of a list or a search.
struct Facets {
  std::vector<std::string> clients, scopes;
};

/// Searches for the owner in person, who can judge a near miss at a glance. Unlike a recall it gives the nearest
/// results after the sure ones, has no budget, and tells no observer. Any thread may call it.
class Searcher {
 public:
  Searcher(VaultReader& reader, search::Engine& engine) : reader_(reader), engine_(engine) {}

  Result<SearchPage> search(const access::Client& caller, const Result<SearchRequest>& request) const;
  Result<Facets> facets(const access::Client& caller) const;

 private:
  Result<search::Filter> filter_for(const access::Client& caller, const ListRequest& list) const;

  VaultReader& reader_;
  search::Engine& engine_;
};

}  // namespace memoor
