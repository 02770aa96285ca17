#include "memory/read/reasons.hpp"

#include <algorithm>

#include "memory/listing.hpp"
#include "memory/relations.hpp"
#include "memory/visibility.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

/// For one hit, and how many links away from it.
constexpr size_t kMaxReasons = 4;
constexpr size_t kReasonDepth = 2;
/// For one reason, and for all of a recall's.
constexpr size_t kReasonTokens = 300;
constexpr size_t kAllReasonTokens = 1'000;

/// Deals one budget out to hits and their reasons.
class Reasoner {
 public:
  Reasoner(vault::View& view, const access::Client& caller, const RecallRequest& request, std::span<const Memory> hits)
      : view_(view),
        reader_(with_ceiling(caller, request.privacy)),
        scope_(request.scope.empty() ? caller.default_scope : request.scope),
        as_of_(request.as_of),
        budget_(request.max_tokens),
        hits_(hits) {
    if (request.cross_scope) scope_.clear();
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

}  // namespace

Result<> add_reasons(vault::View& view, const access::Client& caller, const RecallRequest& request, Recall& recall) {
  const std::vector<Memory> hits = std::exchange(recall.memories, {});
  Reasoner reasoner(view, caller, request, hits);
  for (const Memory& hit : hits) {
    if (!reasoner.take(hit)) continue;
    recall.memories.push_back(hit);
    recall.reasons.push_back(TRY(reasoner.reasons_of(hit)));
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
