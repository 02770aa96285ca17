#include "memory/context/profile_choice.hpp"

#include "record/personal_details.hpp"

namespace memoor {
namespace {

using search::Roles;
using search::TextRole;

/// More than fit into either part of the profile.
constexpr size_t kMaxProfileCandidates = 80;
/// A record is looked at from the first worth, and may join from the second.
constexpr float kMinCandidateWorth = 0.1F, kMinWorth = 0.25F;
/// Added for `kind: preference`, and for an importance of 1.
constexpr float kPreferenceWorth = 0.3F, kImportanceWorth = 0.5F;

/// Leaving out a limit does the most harm. A rule without a project is less often one that holds everywhere.
float personal_worth(const Roles& roles) {
  return 1.5F * roles[TextRole::limit] + roles[TextRole::who] + roles[TextRole::style] + 0.8F * roles[TextRole::setup] +
         0.4F * roles[TextRole::rule];
}

float project_worth(const Roles& roles) {
  return roles[TextRole::rule] + roles[TextRole::state] + roles[TextRole::limit] + roles[TextRole::style] +
         0.5F * roles[TextRole::setup];
}

}  // namespace

std::vector<search::Classified> profile_candidates(search::Engine& engine, const ContextFilter& filter) {
  const access::Client& reader = filter.reader;
  std::vector<search::Classified> found;
  const auto add = [&](const std::vector<std::string>& scopes, float (*worth)(const Roles&)) {
    const auto allowed = filter.selection(scopes);
    if (!allowed) return;
    search::Filter searched{.user_id = reader.user,
                            .scopes = std::ranges::to<std::set>(allowed->scopes),
                            .ceiling = reader.privacy,
                            .now = filter.time};
    if (!reader.domains.empty()) searched.domains.emplace(reader.domains.begin(), reader.domains.end());
    found.append_range(engine.best_by_role(searched, worth, kMinCandidateWorth, kMaxProfileCandidates));
  };
  add(with_shared_scopes(""), personal_worth);
  if (filter.scope.starts_with(kProjectPrefix)) add({filter.scope}, project_worth);
  return found;
}

std::optional<float> profile_worth(const Record& record, const Roles& roles) {
  // A guess or a plan is not what the user is like.
  if (record.status != Status::current || record.confidence == Confidence::inferred) return std::nullopt;
  float worth = record.scope.starts_with(kProjectPrefix) ? project_worth(roles) : personal_worth(roles);
  if (record.kind == Kind::preference) worth += kPreferenceWorth;
  worth += kImportanceWorth * static_cast<float>(2 * record.importance - 1);
  return worth >= kMinWorth ? std::optional(worth) : std::nullopt;
}

bool is_bare_detail(const Record& record, const Roles& roles) {
  if (is_limit(roles)) return false;
  const float detail = roles[TextRole::health] + roles[TextRole::money];
  if (detail > std::max(0.25F, roles[TextRole::limit])) return true;
  // Where the classifier is in doubt, the keywords that keep an import private decide.
  return detail >= 0.02F && roles[TextRole::limit] < detail && find_personal_detail(record);
}

}  // namespace memoor
