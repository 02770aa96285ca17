#include "memory/graph.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "memory/core.hpp"
#include "memory/disclosure.hpp"
#include "memory/present.hpp"
#include "memory/relations.hpp"
#include "memory/requests.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

constexpr size_t kNodeTokens = 100;
/// For one hit, and how many links away from it.
constexpr size_t kMaxReasons = 4;
constexpr size_t kReasonDepth = 2;
/// For one reason, and for all of a recall's.
constexpr size_t kReasonTokens = 300;
constexpr size_t kAllReasonTokens = 1'000;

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

/// Deals one budget out to hits and their reasons.
class Reasoner {
 public:
  /// The request has been checked by the recall.
  Reasoner(vault::View& view, const access::Client& caller, Fields& fields, std::span<const Memory> hits)
      : view_(view),
        reader_(read_ceiling(fields, caller)),
        scope_(read_scope(fields, "scope").value_or(caller.default_scope)),
        as_of_(fields.timestamp("as_of").transform(&Timestamp::end)),
        budget_(fields.integer("max_tokens", 1, INT32_MAX).value_or(INT32_MAX)),
        hits_(hits) {
    if (fields.flag("cross_scope").value_or(false)) scope_.clear();
  }

  /// Whether the hit is to be given.
  bool take(const Memory& hit) { return given_.contains(hit.record.id) || pay_for(hit); }

  Result<std::vector<Reason>> reasons_of(const Memory& hit) {
    std::vector<Reason> reasons;
    std::vector<StoredRecord> level;
    std::set<std::string> seen = {hit.record.id};
    if (auto stored =
            hit.proposal.empty() ? TRY(seen_by(view_, reader_, TRY(view_.find(hit.record.id)))) : std::nullopt)
      level.push_back(*std::move(stored));
    for (size_t depth = 0; depth < kReasonDepth; ++depth) {
      for (const StoredRecord& stored : std::exchange(level, {})) {
        for (const Tie& tie : TRY(reasons_for(view_, reader_, stored.record))) {
          if (reasons.size() == kMaxReasons) return reasons;
          auto basis = TRY(as_asked(tie.other));
          if (!basis || !is_within(basis->record, hit.record) || !seen.insert(basis->record.id).second) continue;
          Reason reason{TRY(present(view_, reader_, *basis)), stored.record.id, tie.relation};
          if (!take(reason)) continue;
          reason.changed = !as_of_ && TRY(former_text(view_, stored, tie));
          reasons.push_back(std::move(reason));
          level.push_back(*std::move(basis));
        }
      }
    }
    return reasons;
  }

 private:
  bool is_within(const Record& reason, const Record& hit) const {
    return reason.user_id == hit.user_id &&
           (scope_.empty() || reason.scope == scope_ || !reason.scope.starts_with(kProjectPrefix));
  }

  /// The version that holds now, or that did at the time asked about.
  Result<std::optional<StoredRecord>> as_asked(StoredRecord stored) {
    if (!as_of_) return present_form(view_, reader_, std::move(stored));
    std::optional<StoredRecord> version = std::move(stored);
    for (std::set<std::string> seen; version && seen.insert(version->record.id).second;) {
      if (version->record.starts().value_or(version->time) <= *as_of_) return version;
      version = TRY(seen_by(view_, reader_, TRY(view_.find(version->record.supersedes))));
    }
    return std::nullopt;
  }

  bool pay_for(const Memory& memory) {
    const size_t cost = estimate_tokens(memory.record.content);
    if (cost > budget_) return false;
    budget_ -= cost;
    given_.insert(memory.record.id);
    return true;
  }

  bool take(Reason& reason) {
    Record& record = reason.memory.record;
    const auto hit = std::ranges::find_if(hits_, [&](const Memory& one) { return one.record.id == record.id; });
    reason.is_repeat = hit != hits_.end() || given_.contains(record.id);
    if (reason.is_repeat) return hit == hits_.end() || take(*hit);
    const size_t length = truncate_tokens(record.content, kReasonTokens).size();
    reason.memory.truncated = length < record.content.size();
    record.content.resize(length);
    // Its own source is one more reason, and is paid for as one.
    reason.memory.source_record.reset();
    const size_t cost = estimate_tokens(record.content);
    if (cost > room_ || !pay_for(reason.memory)) return false;
    room_ -= cost;
    return true;
  }

  vault::View& view_;
  access::Client reader_;
  /// Empty means any.
  std::string scope_;
  std::optional<Instant> as_of_;
  size_t budget_;
  size_t room_ = kAllReasonTokens;
  std::span<const Memory> hits_;
  std::set<std::string> given_;
};

Json json_of(const Reason& reason) {
  Json json = reason.is_repeat ? Json::object() : to_json(reason.memory);
  json["id"] = reason.memory.record.id;
  json["reason_for"] = reason.reason_for;
  json["relation"] = name_of(reason.relation);
  json["changed"] = reason.changed;
  return json;
}

}  // namespace

Graph Service::graph() const { return Graph(*core_); }

Result<Neighbourhood> Graph::around(const access::Client& caller, std::string_view id, const Json& request) const {
  Fields fields(or_empty(request));
  const size_t depth = fields.integer("depth", 1, 3).value_or(1);
  const size_t limit = fields.integer("limit", 1, 200).value_or(30);
  TRY(fields.finish());
  const auto view = TRY(core_.read());
  auto centre = TRY(seen_by(*view, caller, TRY(view->find(id))));
  for (StoredRecord& proposed : centre ? std::vector<StoredRecord>() : TRY(view->proposals_for(id))) {
    if (!centre && may_see(caller, proposed)) centre = std::move(proposed);
  }
  if (!centre) return no_such_record(id);
  return Walk(*view, caller, limit).from(*std::move(centre), depth);
}

Result<ReasonedRecall> Graph::recall(const access::Client& caller, const Json& request) const {
  ReasonedRecall found{TRY(Reads(core_).recall(caller, request))};
  Fields fields(request);
  if (!fields.flag("reasons").value_or(false)) return found;
  const std::vector<Memory> hits = std::exchange(found.recall.memories, {});
  const auto view = TRY(core_.vault->read());
  Reasoner reasoner(*view, caller, fields, hits);
  for (const Memory& hit : hits) {
    if (!reasoner.take(hit)) continue;
    found.recall.memories.push_back(hit);
    found.reasons.push_back(TRY(reasoner.reasons_of(hit)));
  }
  return found;
}

Recall ReasonedRecall::flattened() && {
  std::vector<Memory> hits = std::exchange(recall.memories, {});
  reasons.resize(hits.size());
  for (size_t at = 0; at < hits.size(); ++at) {
    recall.memories.push_back(std::move(hits[at]));
    for (Reason& reason : reasons[at]) {
      if (!reason.is_repeat) recall.memories.push_back(std::move(reason.memory));
    }
  }
  return std::move(recall);
}

Json to_json(const Neighbourhood& neighbourhood) {
  Json json;
  json["id"] = neighbourhood.nodes.front().record.id;
  for (const auto& [record, depth] : neighbourhood.nodes) {
    const std::string_view start = truncate_tokens(record.content, kNodeTokens);
    Json& node = json["nodes"].emplace_back();
    node["id"] = record.id;
    node["title"] = record.title.empty() ? Json() : Json(record.title);
    node["content"] = start;
    node["truncated"] = start.size() < record.content.size();
    node["domain"] = record.domain;
    node["scope"] = record.scope;
    node["status"] = name_of(record.status);
    node["depth"] = depth;
  }
  json["edges"] = Json::array();
  for (const Neighbourhood::Edge& edge : neighbourhood.edges) {
    Json& one = json["edges"].emplace_back();
    one["from"] = edge.from;
    one["to"] = edge.to;
    one["relation"] = name_of(edge.relation);
    one["changed"] = edge.changed;
  }
  json["truncated"] = neighbourhood.truncated;
  return json;
}

Json to_json(const ReasonedRecall& recall) {
  Json json = to_json(recall.recall);
  for (size_t at = 0; at < recall.reasons.size(); ++at) {
    Json& reasons = json["memories"][at]["reasons"] = Json::array();
    for (const Reason& reason : recall.reasons[at]) reasons.push_back(json_of(reason));
  }
  return json;
}

}  // namespace memoor
