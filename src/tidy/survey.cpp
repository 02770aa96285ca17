#include "tidy/survey.hpp"

#include <algorithm>
#include <deque>
#include <ranges>
#include <utility>

#include "memory/same_fact.hpp"
#include "memory/visibility.hpp"
#include "text/wording.hpp"

namespace memoor::tidy {
namespace {

using vault::StoredRecord;
using Use = WordingKey::Use;

constexpr size_t kRecordsAtOnce = 500;
/// Among records that share a key, each is compared with so many newer ones, until so many in a row have matched none.
constexpr size_t kRivals = 4;
constexpr size_t kPatience = 12;
constexpr size_t kMaxCopies = 50;
/// How often two records must have been recalled together to belong in one note, and how many one note takes.
constexpr size_t kLeastRecalls = 3;
constexpr size_t kMaxFragments = 12;

constexpr std::array kOfOneRecord = {FindingKind::expired, FindingKind::changed_dependency, FindingKind::broken_link,
                                     FindingKind::unconfirmed, FindingKind::no_source};

/// A record's wording key in eight bytes. Keys that collide only cost a comparison.
struct Posting {
  uint64_t hash : 36;
  uint64_t row : 26;
  uint64_t use : 2;

  bool is(Use wanted) const { return use == static_cast<uint64_t>(wanted); }
};

struct Row {
  vault::Key key = 0;
  Instant time;
  /// Equal for records that are compared with each other.
  uint64_t group = 0;
};

/// For each record, those that it is often recalled with, the most often first.
std::map<Digest, Digests> companions_in(const std::vector<Digests>& recalls) {
  std::deque<std::pair<Digest, Digest>> pairs;
  for (const Digests& hits : recalls) {
    for (size_t at = 0; at < hits.size(); ++at) {
      for (size_t other = 0; other < at; ++other) pairs.emplace_back(std::minmax(hits[at], hits[other]));
    }
  }
  std::sort(pairs.begin(), pairs.end());
  std::vector<std::tuple<size_t, Digest, Digest>> counted;
  for (const auto& same : pairs | std::views::chunk_by(std::equal_to())) {
    if (same.size() >= kLeastRecalls) counted.emplace_back(same.size(), same.front().first, same.front().second);
  }
  std::sort(counted.rbegin(), counted.rend());
  std::map<Digest, Digests> companions;
  for (const auto& [count, one, other] : counted) {
    companions[one].push_back(other);
    companions[other].push_back(one);
  }
  return companions;
}

class Survey {
 public:
  Survey(vault::Vault& vault, search::Engine& engine, const TidyOptions& options, std::set<Digest> dismissed,
         std::stop_token stop)
      : vault_(vault), engine_(engine), inspector_(options), dismissed_(std::move(dismissed)), stop_(std::move(stop)) {}

  Result<std::vector<Entry>> run(const std::vector<Digests>& recalls) && {
    TRY(find_old_proposals());
    TRY(read_records());
    std::sort(postings_.begin(), postings_.end(), [&](Posting one, Posting other) {
      if (one.hash != other.hash) return one.hash < other.hash;
      return std::pair(rows_[one.row].time, uint64_t{one.row}) > std::pair(rows_[other.row].time, uint64_t{other.row});
    });
    TRY(each_bucket(FindingKind::duplicate, &Survey::find_duplicates));
    TRY(each_bucket(FindingKind::contradiction, &Survey::find_contradictions));
    postings_ = {};
    TRY(find_paraphrases());
    TRY(find_fragments(companions_in(recalls)));

    // A record that is to be archived needs no mending.
    for (const FindingKind kind : kOfOneRecord) {
      std::erase_if(found(kind), [&](const Entry& entry) { return leaving_ids_.contains(entry.subjects.front()); });
    }
    std::vector<Entry> all;
    for (auto& entries : found_) all.append_range(entries);
    return all;
  }

 private:
  using Bucket = std::span<const Posting>;

  std::vector<Entry>& found(FindingKind kind) { return found_[static_cast<size_t>(kind)]; }
  bool is_full(FindingKind kind) { return found(kind).size() >= kMaxOfKind; }

  Result<vault::Snapshot> read() {
    if (stop_.stop_requested()) return fail(Code::unavailable, "The server is stopping.");
    return vault_.read();
  }

  /// Whether it is listed.
  bool keep(const std::optional<Case>& verdict) {
    if (!verdict || is_full(verdict->finding.kind)) return false;
    if (std::ranges::all_of(verdict->marks, [&](Digest mark) { return dismissed_.contains(mark); })) return false;
    found(verdict->finding.kind).push_back(verdict->entry());
    return true;
  }

  /// The same for a finding that archives all its records but the first.
  bool keep_merge(const std::optional<Case>& verdict) {
    if (!keep(verdict)) return false;
    for (const StoredRecord& stored : verdict->records) {
      const bool stays = &stored == verdict->records.data();
      (stays ? staying_ : leaving_).insert(stored.key);
      if (!stays) leaving_ids_.insert(vault::digest_of(stored.record.id));
    }
    return true;
  }

  Result<> find_old_proposals() {
    const auto view = TRY(read());
    const auto pending = TRY(view->history().transactions(vault::TransactionState::pending, "", "", INT32_MAX));
    for (const vault::TransactionInfo& proposal : pending | std::views::reverse) {
      if (!is_full(FindingKind::old_proposal)) keep(TRY(inspector_.inspect(*view, proposal)));
    }
    return {};
  }

  Result<> read_records() {
    const Instant time = now();
    for (vault::Key last = 0;;) {
      const auto view = TRY(read());
      const auto keys = TRY(view->keys_after(last, kRecordsAtOnce));
      if (keys.empty()) return {};
      last = keys.back();
      for (const vault::Key key : keys) {
        const auto stored = TRY(view->at(key));
        if (!stored || !stored->proposal.empty() || stored->record.domain == kSessionsDomain) continue;
        for (const FindingKind kind : kOfOneRecord) {
          if (!is_full(kind)) keep(TRY(inspector_.inspect(*view, kind, {&*stored, 1})));
        }
        if (holds_at(stored->record, time)) post(*stored);
      }
    }
  }

  void post(const StoredRecord& stored) {
    const Record& record = stored.record;
    const uint64_t group =
        std::hash<std::string>{}(record.user_id + '\n' + std::ranges::min(scopes_compared_with(record.scope)));
    for (const WordingKey& key : wording_keys(record.content, group)) {
      Posting& posting = postings_.emplace_back();
      posting.hash = key.hash >> 28;
      posting.row = rows_.size();
      posting.use = static_cast<uint64_t>(key.use);
    }
    rows_.push_back({stored.key, stored.time, group});
  }

  /// Visits the records that share a key, the newest first, unless they are already to be archived.
  Result<> each_bucket(FindingKind kind, Result<> (Survey::*visit)(vault::View&, Bucket)) {
    std::vector<Posting> bucket;
    for (auto at = postings_.begin(); at != postings_.end() && !is_full(kind);) {
      bucket.clear();
      for (const uint64_t hash = at->hash; at != postings_.end() && at->hash == hash; ++at) {
        const bool can_lead = kind == FindingKind::duplicate ? at->is(Use::duplicate) : !at->is(Use::clash_if_older);
        if ((can_lead || !bucket.empty()) && !leaving_.contains(rows_[at->row].key)) bucket.push_back(*at);
      }
      if (bucket.size() > 1) TRY((this->*visit)(*TRY(read()), bucket));
    }
    return {};
  }

  Result<> find_duplicates(vault::View& view, Bucket bucket) {
    std::deque<std::vector<StoredRecord>> groups;
    const auto close_oldest = [&]() -> Result<> {
      if (groups.front().size() > 1) keep_merge(TRY(inspector_.inspect(view, FindingKind::duplicate, groups.front())));
      groups.pop_front();
      return {};
    };
    size_t misses = 0;
    for (const Posting posting : bucket) {
      auto stored = TRY(view.at(rows_[posting.row].key));
      if (!stored) continue;
      const auto group =
          std::ranges::find_if(groups, [&](const auto& one) { return seem_to_repeat(*stored, one.front()); });
      if (group != groups.end()) {
        misses = 0;
        if (group->size() == kMaxCopies) break;
        group->push_back(*std::move(stored));
        continue;
      }
      if (++misses > kPatience) break;
      groups.emplace_back().push_back(*std::move(stored));
      if (groups.size() > kRivals) TRY(close_oldest());
    }
    while (!groups.empty()) TRY(close_oldest());
    return {};
  }

  Result<> find_contradictions(vault::View& view, Bucket bucket) {
    std::deque<StoredRecord> rivals;
    size_t misses = 0;
    for (const Posting posting : bucket) {
      auto stored = TRY(view.at(rows_[posting.row].key));
      if (!stored) continue;
      bool is_matched = false;
      for (const StoredRecord& rival : rivals) {
        if (leaving_.contains(rival.key) || leaving_.contains(stored->key)) continue;
        const auto verdict = TRY(inspector_.inspect(view, FindingKind::contradiction, std::array{rival, *stored}));
        is_matched = is_matched || verdict;
        keep_merge(verdict);
      }
      misses = is_matched ? 0 : misses + 1;
      if (misses > kPatience || is_full(FindingKind::contradiction)) break;
      if (!posting.is(Use::clash_if_older) && !leaving_.contains(stored->key)) rivals.push_back(*std::move(stored));
      if (rivals.size() > kRivals) rivals.pop_front();
    }
    return {};
  }

  /// Repeats in other words, the closest first. It comes after the surer findings, and none of them gives way to it.
  Result<> find_paraphrases() {
    std::map<uint64_t, std::vector<vault::Key>> groups;
    for (const Row& row : rows_) {
      if (!leaving_.contains(row.key)) groups[row.group].push_back(row.key);
    }
    auto pairs =
        engine_.close_pairs(std::ranges::to<std::vector>(groups | std::views::values), kLeastSimilarity, stop_);
    std::ranges::stable_sort(pairs, std::greater(), &search::ClosePair::similarity);
    for (const search::ClosePair& pair : pairs) {
      if (is_full(FindingKind::duplicate)) break;
      if (leaving_.contains(pair.newer) || leaving_.contains(pair.older)) continue;
      const auto view = TRY(read());
      const auto newer = TRY(view->at(pair.newer)), older = TRY(view->at(pair.older));
      if (!newer || !older || !seem_to_repeat(*older, *newer, pair.similarity)) continue;
      const auto verdict = TRY(inspector_.inspect(*view, FindingKind::duplicate, std::array{*newer, *older}));
      // A record that stands in for another must stay, or a chain of guesses would leave a text that says neither.
      if (verdict && !staying_.contains(verdict->records.back().key)) keep_merge(verdict);
    }
    return {};
  }

  /// Nothing for a record that another finding must settle first, or that the owner wants left alone.
  Result<std::optional<StoredRecord>> free_fragment(vault::View& view, Digest id) {
    auto stored = TRY(view.find_by_digest(id));
    const bool is_free = stored && !leaving_.contains(stored->key) && !staying_.contains(stored->key) &&
                         !dismissed_.contains(mark_of(FindingKind::fragments, stored->record.id)) &&
                         !shelf_of_fragment(view, *stored).empty();
    return is_free ? std::move(stored) : std::nullopt;
  }

  /// Each record of a group is often recalled with every other.
  Result<> find_fragments(const std::map<Digest, Digests>& companions) {
    std::set<Digest> taken;
    for (const FindingKind kind : kOfOneRecord) {
      for (const Entry& entry : found(kind)) taken.insert(entry.subjects.front());
    }
    for (const auto& [seed, others] : companions) {
      if (taken.contains(seed) || others.size() < 2) continue;
      const auto view = TRY(read());
      const auto first = TRY(free_fragment(*view, seed));
      if (!first) continue;
      std::vector<StoredRecord> group = {*first};
      Digests ids = {seed};
      for (const Digest id : others) {
        const auto is_companion = [&](Digest member) { return std::ranges::contains(companions.at(id), member); };
        if (group.size() == kMaxFragments || taken.contains(id) || !std::ranges::all_of(ids, is_companion)) continue;
        auto next = TRY(free_fragment(*view, id));
        if (!next || shelf_of_fragment(*view, *next) != shelf_of_fragment(*view, *first)) continue;
        group.push_back(*std::move(next));
        ids.push_back(id);
      }
      if (keep(TRY(inspector_.inspect(*view, FindingKind::fragments, group)))) {
        taken.insert_range(found(FindingKind::fragments).back().subjects);
      }
    }
    return {};
  }

  vault::Vault& vault_;
  search::Engine& engine_;
  Inspector inspector_;
  std::set<Digest> dismissed_;
  std::stop_token stop_;
  std::array<std::vector<Entry>, kFindingKindNames.size()> found_;
  /// Deques grow without being copied.
  std::deque<Row> rows_;
  std::deque<Posting> postings_;
  /// The records that findings so far would archive, and those that would stay in their place.
  std::set<vault::Key> leaving_, staying_;
  std::set<Digest> leaving_ids_;
};

}  // namespace

Result<std::vector<Entry>> survey(vault::Vault& vault, search::Engine& engine, const TidyOptions& options,
                                  Ledger& ledger, const std::stop_token& stop) {
  const auto recalls = TRY(ledger.recalls());
  return Survey(vault, engine, options, TRY(ledger.dismissed()), stop).run(recalls);
}

}  // namespace memoor::tidy
