#include "vault/origin.hpp"

#include "git/damage.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::vault {
namespace {

constexpr std::string_view kCopySubject = "Bring a version over from the vault";
constexpr std::string_view kRestorationSubject = "Restore history from an export";
constexpr std::string_view kOriginLabel = "\n\nOrigin: ";

Origin parse_origin(std::string_view line) {
  const Json json = parse_json(line).value_or(Json());
  return {parse_timestamp(text_of(json, "time")).transform([](Timestamp time) { return time.instant; }),
          text_of(json, "client"), text_of(json, "approved_by"), text_of(json, "outcome")};
}

Origin origin_in_message(std::string_view message) {
  const size_t label = message.find(kOriginLabel);
  return label == message.npos ? Origin()
                               : parse_origin(split(message.substr(label + kOriginLabel.size()), '\n').front());
}

}  // namespace

Origin CommitOrigins::of(std::string_view id) const {
  const auto found = by_id.find(id);
  return found == by_id.end() ? shared : found->second;
}

Result<CommitOrigins> origins_in(HistoryView& history, RepoId repo, const git::Id& commit) {
  const git::Repository* git = TRY(history.repository(repo));
  git::Commit made = TRY(git::empty_if_damaged(git->commit(commit)));
  if (made.id.empty()) return CommitOrigins();
  if (is_restoration(made.message) || (repo == RepoId::private_store && made.message.starts_with(kCopySubject))) {
    return CommitOrigins{origin_in_message(made.message)};
  }
  auto metadata = parse_commit_metadata(made.message);
  if (!metadata) return CommitOrigins{{made.time}};

  // A merge on a forge brings in the proposal's own commit, and another commit records the approval.
  const auto decided = TRY(history.transaction(metadata->transaction));
  if (decided && decided->repo == repo && decided->state == TransactionState::applied && decided->commit != commit) {
    made = TRY(git->commit(decided->commit));
    metadata->approved_by = parse_commit_metadata(made.message).value_or(*metadata).approved_by;
  }
  CommitOrigins origins{{made.time, metadata->client, metadata->approved_by}};
  if (!metadata->undoes.empty()) origins.shared.outcome = metadata->steps.front().outcome;
  for (const Step& step : metadata->steps) {
    const Origin own{made.time, metadata->client, metadata->approved_by, step.outcome};
    origins.by_id.try_emplace(step.id, step.origin.empty() ? own : parse_origin(step.origin));
  }
  return origins;
}

Result<Origin> origin_of(HistoryView& history, RepoId repo, const git::Id& commit, std::string_view id) {
  return TRY(origins_in(history, repo, commit)).of(id);
}

std::string serialize(const Origin& origin) {
  return dump(Json{{"time", origin.time.transform(format_instant).value_or("")},
                   {"client", origin.client},
                   {"approved_by", origin.approved_by},
                   {"outcome", origin.outcome}});
}

std::string message_of_copy(const Origin& origin) {
  return fmt("{}{}{}", kCopySubject, kOriginLabel, serialize(origin));
}

std::string message_of_restoration(const Origin& origin) {
  return fmt("{}{}{}", kRestorationSubject, kOriginLabel, serialize(origin));
}

bool is_restoration(std::string_view message) { return message.starts_with(kRestorationSubject); }

}  // namespace memoor::vault
