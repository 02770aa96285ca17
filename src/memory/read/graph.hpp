#pragma once

#include "access/client.hpp"
#include "memory/vault_reader.hpp"
#include "record/links.hpp"

namespace memoor {

struct GraphRequest {
  /// How many links away to go.
  size_t depth = 1;
  /// How many records to give besides the first.
  size_t limit = 30;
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

 private:
  VaultReader& reader_;
};

}  // namespace memoor
