#include "memory/context/context_filter.hpp"

#include <algorithm>
#include <cmath>

#include "memory/disclosure.hpp"
#include "memory/visibility.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

constexpr std::chrono::duration<double> kHalfLife = std::chrono::days(90);

/// Age can at most halve the weight, so an important old record ranks above an unimportant new one.
double weight_of(const StoredRecord& stored, Instant time) {
  const Record& record = stored.record;
  const Instant touched = std::max(stored.time, record.updated_at.value_or(Timestamp{}).instant);
  const double freshness = std::exp2(-std::max(0.0, (time - touched) / kHalfLife));
  const bool is_settled = record.status != Status::proposed && record.status != Status::unverified;
  return record.importance * (1 + freshness) * (is_settled ? 1 : 0.5);
}

}  // namespace

ContextFilter::ContextFilter(const access::Client& caller, const ContextSubject& subject, Instant now)
    : reader(reading_for_model(caller)),
      scope(!subject.scope.empty()           ? subject.scope
            : caller.workplace.scope.empty() ? caller.default_scope
                                             : caller.workplace.scope),
      time(now) {
  reader.privacy = std::min(caller.privacy, subject.privacy);
  if (reader.user.empty()) reader.user = kDefaultUser;
  if (!subject.user_id.empty()) reader.user = subject.user_id;
  is_user_allowed = caller.allows_user(reader.user);
}

std::optional<vault::Selection> ContextFilter::selection(const std::vector<std::string>& scopes,
                                                         const std::vector<std::string>& domains) const {
  if (!is_user_allowed) return std::nullopt;
  vault::Selection chosen = selection_for(reader, time);
  if (!scopes.empty()) chosen.scopes = scopes;
  if (!domains.empty()) chosen.domains = domains;
  // Records that the reader may not see must not count towards a limit.
  std::erase_if(chosen.scopes, [&](const std::string& one) { return !reader.allows_scope(one); });
  std::erase_if(chosen.domains, [&](const std::string& one) { return !reader.allows_domain(one); });
  if ((!scopes.empty() && chosen.scopes.empty()) || (!domains.empty() && chosen.domains.empty())) return std::nullopt;
  return chosen;
}

Result<std::optional<StoredRecord>> ContextFilter::confirm(vault::View& view, const StoredRecord& indexed) const {
  auto stored = TRY(if_visible(view, reader, indexed));
  if (stored && (!is_live_at(stored->record, time) || stored->record.scope != indexed.record.scope)) stored.reset();
  return stored;
}

void ContextFilter::rank(std::vector<StoredRecord>& records) const {
  std::ranges::stable_sort(records, std::greater{}, [&](const StoredRecord& one) {
    return std::tuple(one.record.pinned, reader.workplace.fit_of(one.record), weight_of(one, time));
  });
}

std::vector<std::string> with_shared_scopes(const std::string& scope) {
  std::vector<std::string> scopes = {std::string(kUserScope), std::string(kGlobalScope)};
  if (!scope.empty()) scopes.push_back(scope);
  return scopes;
}

}  // namespace memoor
