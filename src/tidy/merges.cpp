// Duplicates and contradictions: which record stays, and the transactions that retire the others.

#include <algorithm>
#include <cmath>
#include <ranges>

#include "memory/conflict.hpp"
#include "memory/same_fact.hpp"
#include "memory/text_change.hpp"
#include "memory/visibility.hpp"
#include "record/field_table.hpp"
#include "support/text.hpp"
#include "text/wording.hpp"
#include "tidy/detector.hpp"

namespace memoor::tidy {
namespace {

/// A shorter text may need its title: `Likes tea` under two people's names is two facts.
constexpr size_t kSelfContainedBytes = 200;

bool share_subject(const Record& one, const Record& other) {
  return !differ_in_title(one, other) || std::min(one.content.size(), other.content.size()) > kSelfContainedBytes;
}

Paraphrase paraphrase_between(const StoredRecord& older, const StoredRecord& newer, Instant time) {
  const Record &one = older.record, &other = newer.record;
  const bool can_be_one = one.id != other.id && are_comparable(one, other) && one.status == other.status &&
                          older.repo == newer.repo && share_subject(one, other) && !are_both_true(one, other) &&
                          may_share_time(older, other, time);
  return can_be_one ? judge_paraphrase(one.content, other.content) : Paraphrase::ruled_out;
}

/// Archives `stored`. Its header links to `kept` only if that does not reveal the id of a more private record.
Result<> retire(vault::View& view, Detection& found, const StoredRecord& stored, const StoredRecord& kept,
                std::string_view reason) {
  Json& step = *TRY(add_transaction(view, found, "ARCHIVE", stored, reason));
  if (std::pair(kept.repo, kept.record.privacy) <= std::pair(stored.repo, stored.record.privacy)) {
    step["superseded_by"] = kept.record.id;
  }
  return {};
}

/// Gives the first record the list items of its duplicates, and the highest value of each other field.
Result<> merge_fields(vault::View& view, Detection& found) {
  const StoredRecord& kept = found.records.front();
  const auto most = [&](auto measure) -> const Record& {
    return std::ranges::max_element(found.records, {}, [&](const StoredRecord& one) { return measure(one.record); })
        ->record;
  };
  Json fields = Json::object();
  for (const auto& [name, list] : {std::pair("tags", &Record::tags), std::pair("aliases", &Record::aliases),
                                   std::pair("depends_on", &Record::depends_on)}) {
    const std::vector<std::string> items = merged_list(found.records, list);
    if (items.size() > (kept.record.*list).size()) fields[name] = items;
  }
  const Record& with_kind = most([](const Record& one) { return one.kind; });
  if (&with_kind != &kept.record) fields["kind"] = name_of(with_kind.kind);
  const Record& most_important = most([](const Record& one) { return one.importance; });
  if (&most_important != &kept.record) fields["importance"] = most_important.importance;
  const Record& last_to_expire = most([](const Record& one) { return one.expires().value_or(Instant::max()); });
  if (&last_to_expire != &kept.record) {
    fields["expire_at"] = last_to_expire.expire_at ? Json(format_timestamp(*last_to_expire.expire_at)) : Json();
  }
  const Record& most_confident = most([](const Record& one) { return one.confidence; });
  if (&most_confident != &kept.record) {
    fields["confidence"] = name_of(most_confident.confidence);
    if (!most_confident.source.empty()) fields["source"] = most_confident.source;
  }
  if (!fields.empty())
    TRY(add_transaction(view, found, "UPDATE", kept, "It takes over from its duplicates"))->update(fields);
  return {};
}

}  // namespace

std::vector<std::string> merged_list(Records records, std::vector<std::string> Record::* list) {
  std::vector<std::string> items;
  const auto is_one_of_them = [&](const std::string& id) {
    return std::ranges::any_of(records, [&](const StoredRecord& one) { return one.record.id == id; });
  };
  for (const StoredRecord& stored : records) {
    for (const std::string& item : stored.record.*list) {
      if (items.size() == kMaxListItems || (list == &Record::depends_on && is_one_of_them(item))) continue;
      if (!std::ranges::contains(items, item)) items.push_back(item);
    }
  }
  return items;
}

bool seem_to_repeat(const StoredRecord& one, const StoredRecord& other, Instant time, float similarity) {
  // One different word changes the vector of a long text very little, so long texts need a higher similarity.
  constexpr float kShortTokens = 14, kLongTokens = 24;
  const auto tokens =
      static_cast<float>(std::max(estimate_tokens(one.record.content), estimate_tokens(other.record.content)));
  const float length = std::clamp((tokens - kShortTokens) / (kLongTokens - kShortTokens), 0.0F, 1.0F);
  const auto reaches = [&](float if_short, float if_long) {
    return similarity >= std::lerp(if_short, if_long, length);
  };
  switch (paraphrase_between(one, other, time)) {
    case Paraphrase::ruled_out: return false;
    case Paraphrase::substituted: return reaches(0.9F, 0.98F);
    case Paraphrase::translated: return reaches(0.65F, 0.8F);
    case Paraphrase::reworded: return reaches(0.6F, 0.9F);
    case Paraphrase::extended: return reaches(kMinSimilarity, 0.8F);
    case Paraphrase::same_terms: return true;
  }
  return false;
}

MaybeDetection detect_duplicates(vault::View& view, Records records, Instant time) {
  std::vector<StoredRecord> ranked(records.begin(), records.end());
  std::erase_if(ranked, [&](const StoredRecord& one) { return !is_live_at(one.record, time); });
  if (ranked.size() < 2) return std::nullopt;
  // The record to keep is, in order of priority: one that cannot be archived, the most private, one that the owner took
  // into or out of the profile, a note without a header, one with a title, the fuller text of two, one with a kind, the
  // newest.
  std::optional<vault::Key> fuller;
  for (size_t at = 0; ranked.size() == 2 && at < 2; ++at) {
    if (extends(ranked[at].record.content, ranked[1 - at].record.content)) fuller = ranked[at].key;
  }
  std::ranges::sort(ranked, std::greater(), [&](const StoredRecord& one) {
    return std::tuple(one.record.pinned, !is_changeable(view, one), one.record.privacy,
                      one.record.in_profile != InProfile::automatic, one.version.plain, !one.record.title.empty(),
                      one.key == fuller, one.record.kind != Kind::fact, one.time, one.key);
  });
  const StoredRecord& kept = ranked.front();
  Detection found{{.kind = FindingKind::duplicate}, {kept}};
  for (const StoredRecord& copy : ranked | std::views::drop(1)) {
    const bool can_archive =
        !copy.record.pinned && is_changeable(view, copy) && copy.record.privacy <= kept.record.privacy;
    // Never lose a fuller text, or a title that says whom a short text is about.
    const bool says_more =
        copy.key == fuller || (kept.record.title.empty() && !same_subject(copy.record, kept.record) &&
                               copy.record.content.size() <= kSelfContainedBytes);
    if (can_archive && !says_more && paraphrase_between(copy, kept, time) != Paraphrase::ruled_out)
      found.records.push_back(copy);
  }
  if (found.records.size() < 2) return std::nullopt;

  if (!kept.record.pinned && is_changeable(view, kept)) TRY(merge_fields(view, found));
  for (const StoredRecord& stored : found.records) {
    if (stored.key != kept.key) TRY(retire(view, found, stored, kept, "It repeats another record"));
    found.dismissal_keys.push_back(dismissal_key(FindingKind::duplicate, stored.record.id, stored.record.content));
  }
  const bool is_certain = std::ranges::all_of(
      found.records, [&](const StoredRecord& one) { return same_words(one.record.content, kept.record.content); });
  found.finding.summary =
      fmt("{} records {}.", found.records.size(), is_certain ? "say the same" : "seem to say the same in other words");
  found.finding.remedy = "Keep the first, and archive the rest.";
  return std::move(found).with_id();
}

MaybeDetection detect_contradiction(vault::View& view, Records pair, Instant time) {
  if (pair.size() != 2 || !share_subject(pair[0].record, pair[1].record)) return std::nullopt;
  // A fact that starts in the future does not contradict a current fact.
  if (pair[0].record.starts() > time || pair[1].record.starts() > time) return std::nullopt;
  if (!seem_to_conflict(pair[0], pair[1], time)) return std::nullopt;
  const TextChange one = TRY(last_text_change(view, pair[0])), two = TRY(last_text_change(view, pair[1]));
  const auto since = [&](size_t at) {
    const TextChange& statement = at == 0 ? one : two;
    const auto& effective = pair[at].record.effective_at;
    return std::pair(effective ? effective->instant : statement.time, statement.order);
  };
  const auto strength = [&](size_t at) {
    const Record& record = pair[at].record;
    const bool is_settled = record.status != Status::proposed && record.status != Status::unverified;
    return std::tuple(record.pinned, is_settled, record.confidence != Confidence::inferred, since(at));
  };
  const size_t first = strength(0) > strength(1) ? 0 : 1;
  const StoredRecord &kept = pair[first], &other = pair[1 - first];
  if (other.record.pinned || !is_changeable(view, other)) return std::nullopt;

  Detection found{{.kind = FindingKind::contradiction, .summary = "Two records seem to contradict each other."},
                  {kept, other}};
  found.finding.remedy =
      fmt("Keep the first, which is {}, and archive the other.", kept.record.pinned                ? "pinned"
                                                                 : since(first) > since(1 - first) ? "newer"
                                                                                                   : "better founded");
  TRY(retire(view, found, other, kept, "Another record contradicts it"));
  const auto key_of = [](const StoredRecord& side) {
    return dismissal_key(FindingKind::contradiction, side.record.id, side.record.content);
  };
  found.dismissal_keys = {key_of(kept) ^ key_of(other)};
  return std::move(found).with_id();
}

}  // namespace memoor::tidy
