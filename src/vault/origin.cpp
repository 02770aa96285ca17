#include "vault/origin.hpp"

#include <algorithm>

#include "git/damage.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::vault {
namespace {

constexpr std::string_view kCopySubject = "Bring a version over from the vault";
constexpr std::string_view kOriginLabel = "\n\nOrigin: ";

Origin origin_in_copy(std::string_view message) {
  message.remove_prefix(kCopySubject.size());
  if (!message.starts_with(kOriginLabel)) return {};
  const Json json = parse_json(split(message.substr(kOriginLabel.size()), '\n').front()).value_or(Json());
  return {parse_timestamp(text_of(json, "time")).transform([](Timestamp time) { return time.instant; }),
          text_of(json, "client"), text_of(json, "approved_by"), text_of(json, "outcome")};
}

}  // namespace

Result<Origin> origin_of(HistoryView& history, RepoId repo, const git::Id& commit, std::string_view id) {
  const git::Repository* git = TRY(history.repository(repo));
  git::Commit made = TRY(git::empty_if_damaged(git->commit(commit)));
  if (made.id.empty()) return Origin();
  if (repo == RepoId::private_store && made.message.starts_with(kCopySubject)) return origin_in_copy(made.message);
  auto metadata = parse_commit_metadata(made.message);
  if (!metadata) return Origin{made.time};

  // A merge on a forge brings in the proposal's own commit, and another commit records the approval.
  const auto decided = TRY(history.transaction(metadata->transaction));
  if (decided && decided->repo == repo && decided->state == TransactionState::applied && decided->commit != commit) {
    made = TRY(git->commit(decided->commit));
    metadata->approved_by = parse_commit_metadata(made.message).value_or(*metadata).approved_by;
  }
  Origin origin{made.time, metadata->client, metadata->approved_by};
  const auto step =
      metadata->undoes.empty() ? std::ranges::find(metadata->steps, id, &Step::id) : metadata->steps.begin();
  if (step != metadata->steps.end()) origin.outcome = step->outcome;
  return origin;
}

std::string message_of_copy(const Origin& origin) {
  const Json json = {{"time", origin.time.transform(format_instant).value_or("")},
                     {"client", origin.client},
                     {"approved_by", origin.approved_by},
                     {"outcome", origin.outcome}};
  return fmt("{}{}{}", kCopySubject, kOriginLabel, dump(json));
}

}  // namespace memoor::vault
