#include "memory/read/graph.hpp"

#include <algorithm>

#include "memory/disclosure.hpp"
#include "memory/relations.hpp"
#include "memory/visibility.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

/// Gathers a neighbourhood, nearest records first.
class Walk {
 public:
  Walk(vault::View& view, const access::Client& caller, size_t limit) : view_(view), caller_(caller), limit_(limit) {}

  Result<Neighbourhood> from(StoredRecord centre, size_t depth) && {
    add_node(std::move(centre), 0);
    for (size_t at = 0; at < reached_.size() && found_.nodes[at].depth < depth; ++at) {
      const StoredRecord stored = reached_[at];
      const size_t next = found_.nodes[at].depth + 1;
      for (const LinkedRecord& linked : TRY(outgoing_links(view_, caller_, stored.record))) {
        if (add_node(linked.other, next)) TRY(add_edge(stored, linked));
      }
      for (const LinkedRecord& linked : TRY(incoming_links(view_, caller_, stored, limit_ + 1))) {
        if (add_node(linked.other, next)) TRY(add_edge(linked.other, {linked.relation, stored}));
      }
    }
    for (auto& node : found_.nodes) node.record = TRY(disclose(view_, caller_, std::move(node.record)));
    return std::move(found_);
  }

 private:
  /// Gives false if the record is new and the limit has been reached.
  bool add_node(StoredRecord stored, size_t depth) {
    if (known_nodes_.contains(stored.record.id)) return true;
    if (reached_.size() > limit_) {
      found_.truncated = true;
      return false;
    }
    known_nodes_.insert(stored.record.id);
    found_.nodes.push_back({stored.record, depth});
    reached_.push_back(std::move(stored));
    return true;
  }

  Result<> add_edge(const StoredRecord& stored, const LinkedRecord& linked) {
    Neighbourhood::Edge edge{stored.record.id, linked.other.record.id, linked.relation};
    if (edge.relation == Relation::superseded_by) edge = {edge.to, edge.from, Relation::supersedes};
    if (!known_edges_.emplace(edge.from, edge.to, edge.relation).second) return {};
    edge.changed = TRY(text_before_change(view_, stored, linked)).has_value();
    found_.edges.push_back(std::move(edge));
    return {};
  }

  vault::View& view_;
  const access::Client& caller_;
  size_t limit_;
  Neighbourhood found_;
  std::vector<StoredRecord> reached_;
  std::set<std::string> known_nodes_;
  std::set<std::tuple<std::string, std::string, Relation>> known_edges_;
};

}  // namespace

Result<Neighbourhood> Graph::around(const access::Client& caller, std::string_view id,
                                    const GraphRequest& request) const {
  const auto view = TRY(reader_.scanned_snapshot());
  auto centre = TRY(find_visible(*view, caller, TRY(resolve_handle(*view, caller, id))));
  if (!centre) return no_such_record(id);
  return Walk(*view, caller, request.limit).from(*std::move(centre), request.depth);
}

Result<std::vector<Memory>> Graph::resolve(const access::Client& caller, const Result<WikiLinkRequest>& request) const {
  TRY(require_role(caller, access::Role::owner, "follow a wiki link"));
  const auto [name, from] = TRY(request);
  const auto view = TRY(reader_.scanned_snapshot());
  const auto linking = TRY(find_visible(*view, caller, from));
  const auto targets = TRY(targets_of(*view, caller, linking ? linking->record : Record(), {Relation::link, name}));
  std::vector<Memory> memories;
  for (const StoredRecord& target : targets) {
    if (target.version.path == targets.front().version.path) memories.push_back(TRY(to_memory(*view, caller, target)));
  }
  return memories;
}

}  // namespace memoor
