#pragma once

#include "access/client.hpp"
#include "memory/results.hpp"
#include "memory/vault_reader.hpp"
#include "record/links.hpp"

namespace memoor {

struct GraphRequest {
  /// How many links away to go.
  size_t depth = 1;
  /// How many records to give besides the first.
  size_t limit = 30;
};

struct WikiLinkRequest {
  std::string name;
  /// The id of the record that has the link, or empty.
  std::string from;
};

/// The records around one.
struct Neighbourhood {
  struct Node {
    Record record;
    size_t depth = 0;
  };
  /// `from` depends on, cites, links to or supersedes `to`.
  struct Edge {
    std::string from, to;
    Relation relation = Relation::depends_on;
    /// Whether `from` depends on `to`, and `to` has changed since `from` was written.
    bool changed = false;
  };

  /// The record itself comes first.
  std::vector<Node> nodes;
  std::vector<Edge> edges;
  bool truncated = false;
};

/// How records depend on, cite, link to and replace each other. Any thread may call it.
class Graph {
 public:
  explicit Graph(VaultReader& reader) : reader_(reader) {}

  Result<Neighbourhood> around(const access::Client& caller, std::string_view id, const GraphRequest& request) const;
  /// For an owner: the record that a wiki link leads to. For a page of several records, it gives some of them.
  Result<std::vector<Memory>> resolve(const access::Client& caller, const Result<WikiLinkRequest>& request) const;

 private:
  VaultReader& reader_;
};

}  // namespace memoor
