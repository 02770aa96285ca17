#include "memory/read/reasons.hpp"

#include <algorithm>

#include "memory/listing.hpp"
#include "memory/readable_memory.hpp"
#include "memory/relations.hpp"
#include "memory/visibility.hpp"
#include "support/token_budget.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

/// How many reasons one hit may have, and how many links away from the hit they may be.
constexpr size_t kMaxReasons = 4;
constexpr size_t kReasonDepth = 2;
/// The token limits for one reason, and for all reasons of a recall together.
constexpr size_t kReasonTokens = 300;
constexpr size_t kAllReasonTokens = 1'000;

/// Finds the reasons of each hit. The hits and their reasons share the request's token budget.
class ReasonFinder {
 public:
  ReasonFinder(vault::View& view, const access::Client& caller, const RecallRequest& request,
               std::span<const Memory> hits)
      : view_(view),
        reader_(with_ceiling(caller, request.privacy)),
        scope_(request.scope.empty() ? caller.default_scope : request.scope),
        as_of_(request.as_of),
        budget_(request.max_tokens),
        hits_(hits) {
    if (request.cross_scope) scope_.clear();
  }

  /// Includes the memory in the reply, if it is there already or fits the budget.
  bool include(const Memory& memory) {
    if (included_.contains(memory.record.id)) return true;
    if (!budget_.spend(estimate_tokens(memory.record.content))) return false;
    included_.insert(memory.record.id);
    return true;
  }

  Result<std::vector<Reason>> reasons_of(const Memory& hit) {
    std::vector<Reason> reasons;
    std::vector<StoredRecord> level;
    std::set<std::string> seen = {hit.record.id};
    if (auto stored =
            hit.proposal.empty() ? TRY(if_visible(view_, reader_, TRY(view_.find(hit.record.id)))) : std::nullopt)
      level.push_back(*std::move(stored));
    for (size_t depth = 0; depth < kReasonDepth; ++depth) {
      for (const StoredRecord& stored : std::exchange(level, {})) {
        for (const LinkedRecord& linked : TRY(dependencies_of(view_, reader_, stored.record))) {
          if (reasons.size() == kMaxReasons) return reasons;
          auto basis = TRY(version_asked_for(linked.other));
          if (!basis || !is_in_scope(basis->record, hit.record) || !seen.insert(basis->record.id).second) continue;
          Reason reason{as_readable(TRY(to_memory(view_, reader_, *basis))), stored.record.id, linked.relation};
          if (!include_reason(reason)) continue;
          reason.changed = !as_of_ && TRY(text_before_change(view_, stored, linked));
          reasons.push_back(std::move(reason));
          level.push_back(*std::move(basis));
        }
      }
    }
    return reasons;
  }

 private:
  bool is_in_scope(const Record& reason, const Record& hit) const {
    return reason.user_id == hit.user_id &&
           (scope_.empty() || reason.scope == scope_ || !reason.scope.starts_with(kProjectPrefix));
  }

  /// The current version, or the version that was current at `as_of`.
  Result<std::optional<StoredRecord>> version_asked_for(StoredRecord stored) {
    if (!as_of_) return live_version_of(view_, reader_, std::move(stored));
    std::optional<StoredRecord> version = std::move(stored);
    for (std::set<std::string> seen; version && seen.insert(version->record.id).second;) {
      if (version->record.starts().value_or(version->time) <= *as_of_) return version;
      version = TRY(if_visible(view_, reader_, TRY(view_.find(version->record.supersedes))));
    }
    return std::nullopt;
  }

  bool include_reason(Reason& reason) {
    Record& record = reason.memory.record;
    const auto hit = std::ranges::find_if(hits_, [&](const Memory& one) { return one.record.id == record.id; });
    reason.is_repeat = hit != hits_.end() || included_.contains(record.id);
    if (reason.is_repeat) return hit == hits_.end() || include(*hit);
    reason.memory.truncated |= cut_to_fit(record.content, kReasonTokens);
    // The source record is added as a reason of its own, so that its tokens are counted.
    reason.memory.source_record.reset();
    const size_t cost = estimate_tokens(record.content);
    return reason_budget_.fits(cost) && include(reason.memory) && reason_budget_.spend(cost);
  }

  vault::View& view_;
  access::Client reader_;
  /// Empty means any.
  std::string scope_;
  std::optional<Instant> as_of_;
  TokenBudget budget_;
  TokenBudget reason_budget_{kAllReasonTokens};
  std::span<const Memory> hits_;
  std::set<std::string> included_;
};

}  // namespace

Result<> add_reasons(vault::View& view, const access::Client& caller, const RecallRequest& request, Recall& recall) {
  const std::vector<Memory> hits = std::exchange(recall.memories, {});
  ReasonFinder finder(view, caller, request, hits);
  for (const Memory& hit : hits) {
    if (!finder.include(hit)) continue;
    recall.memories.push_back(hit);
    recall.reasons.push_back(TRY(finder.reasons_of(hit)));
  }
  return {};
}

Recall with_reasons_inline(Recall recall) {
  std::vector<Memory> hits = std::exchange(recall.memories, {});
  auto reasons = std::exchange(recall.reasons, {});
  reasons.resize(hits.size());
  for (size_t at = 0; at < hits.size(); ++at) {
    recall.memories.push_back(std::move(hits[at]));
    for (Reason& reason : reasons[at]) {
      if (!reason.is_repeat) recall.memories.push_back(std::move(reason.memory));
    }
  }
  return recall;
}

}  // namespace memoor
