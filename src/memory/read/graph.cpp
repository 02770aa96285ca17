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
    enter(std::move(centre), 0);
    for (size_t at = 0; at < reached_.size() && found_.nodes[at].depth < depth; ++at) {
      const StoredRecord stored = reached_[at];
      const size_t next = found_.nodes[at].depth + 1;
      for (const Tie& tie : TRY(ties_from(view_, caller_, stored.record))) {
        if (enter(tie.other, next)) TRY(connect(stored, tie));
      }
      for (const Tie& tie : TRY(ties_to(view_, caller_, stored, limit_ + 1))) {
        if (enter(tie.other, next)) TRY(connect(tie.other, {tie.relation, stored}));
      }
    }
    for (auto& node : found_.nodes) node.record = TRY(disclose(view_, caller_, std::move(node.record)));
    return std::move(found_);
  }

 private:
  /// False if there is no room for it.
  bool enter(StoredRecord stored, size_t depth) {
    if (std::ranges::any_of(reached_, [&](const StoredRecord& one) { return one.record.id == stored.record.id; }))
      return true;
    if (reached_.size() > limit_) {
      found_.truncated = true;
      return false;
    }
    found_.nodes.push_back({stored.record, depth});
    reached_.push_back(std::move(stored));
    return true;
  }

  Result<> connect(const StoredRecord& stored, const Tie& tie) {
    Neighbourhood::Edge edge{stored.record.id, tie.other.record.id, tie.relation};
    if (edge.relation == Relation::superseded_by) edge = {edge.to, edge.from, Relation::supersedes};
    if (!drawn_.emplace(edge.from, edge.to, edge.relation).second) return {};
    edge.changed = TRY(former_text(view_, stored, tie)).has_value();
    found_.edges.push_back(std::move(edge));
    return {};
  }

  vault::View& view_;
  const access::Client& caller_;
  size_t limit_;
  Neighbourhood found_;
  std::vector<StoredRecord> reached_;
  std::set<std::tuple<std::string, std::string, Relation>> drawn_;
};

}  // namespace

Result<Neighbourhood> Graph::around(const access::Client& caller, std::string_view id,
                                    const GraphRequest& request) const {
  const auto view = TRY(reader_.scanned_snapshot());
  auto centre = TRY(find_visible(*view, caller, id));
  if (!centre) return no_such_record(id);
  return Walk(*view, caller, request.limit).from(*std::move(centre), request.depth);
}

}  // namespace memoor
