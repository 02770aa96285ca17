#include "tidy/vault_scan.hpp"

#include <algorithm>
#include <deque>
#include <ranges>

#include "memory/same_fact.hpp"
#include "memory/visibility.hpp"
#include "text/wording.hpp"

namespace memoor::tidy {
namespace {

using Use = WordingKey::Use;

constexpr size_t kRecordsPerSnapshot = 500;
/// Among records that share a key, each is compared with this many newer ones, until `kMaxMisses` in a row match none.
constexpr size_t kWindowSize = 4;
constexpr size_t kMaxMisses = 12;
constexpr size_t kMaxCopies = 50;
/// How often two records must have been recalled together to belong in one note, and how many one note takes.
constexpr size_t kMinRecalls = 3;
constexpr size_t kMaxFragments = 12;

constexpr std::array kSingleRecordKinds = {FindingKind::expired, FindingKind::changed_dependency,
                                           FindingKind::broken_link, FindingKind::unconfirmed, FindingKind::no_source};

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

/// For each record, the records that are often recalled with it, the most frequent first.
std::map<Digest, Digests> co_recalled_in(const std::vector<Digests>& recalls) {
  std::deque<std::pair<Digest, Digest>> pairs;
  for (const Digests& hits : recalls) {
    for (size_t at = 0; at < hits.size(); ++at) {
      for (size_t other = 0; other < at; ++other) pairs.emplace_back(std::minmax(hits[at], hits[other]));
    }
  }
  std::sort(pairs.begin(), pairs.end());
  std::vector<std::tuple<size_t, Digest, Digest>> counted;
  for (const auto& same : pairs | std::views::chunk_by(std::equal_to())) {
    if (same.size() >= kMinRecalls) counted.emplace_back(same.size(), same.front().first, same.front().second);
  }
  std::sort(counted.rbegin(), counted.rend());
  std::map<Digest, Digests> co_recalled;
  for (const auto& [count, one, other] : counted) {
    co_recalled[one].push_back(other);
    co_recalled[other].push_back(one);
  }
  return co_recalled;
}

class VaultScan {
 public:
  VaultScan(VaultReader& reader, search::Engine& engine, const TidyOptions& options, std::set<Digest> dismissed,
            std::stop_token stop)
      : reader_(reader),
        engine_(engine),
        detector_(options, reader.now()),
        dismissed_(std::move(dismissed)),
        stop_(std::move(stop)) {}

  Result<std::vector<StoredFinding>> run(const std::vector<Digests>& recalls) && {
    TRY(find_old_proposals());
    TRY(read_records());
    std::sort(postings_.begin(), postings_.end(), [&](Posting one, Posting other) {
      if (one.hash != other.hash) return one.hash < other.hash;
      return std::pair(rows_[one.row].time, uint64_t{one.row}) > std::pair(rows_[other.row].time, uint64_t{other.row});
    });
    TRY(each_bucket(FindingKind::duplicate, &VaultScan::find_duplicates));
    TRY(each_bucket(FindingKind::contradiction, &VaultScan::find_contradictions));
    postings_ = {};
    TRY(find_paraphrases());
    TRY(find_fragments(co_recalled_in(recalls)));

    // A record that is to be archived needs no other fix.
    for (const FindingKind kind : kSingleRecordKinds) {
      std::erase_if(found(kind),
                    [&](const StoredFinding& finding) { return archived_ids_.contains(finding.subjects.front()); });
    }
    std::vector<StoredFinding> all;
    for (auto& findings : found_) all.append_range(findings);
    return all;
  }

 private:
  using Bucket = std::span<const Posting>;

  std::vector<StoredFinding>& found(FindingKind kind) { return found_[static_cast<size_t>(kind)]; }
  bool is_full(FindingKind kind) { return found(kind).size() >= kMaxFindingsPerKind; }

  Result<vault::Snapshot> read() {
    if (stop_.stop_requested()) return fail(Code::unavailable, msg("tidy.stopping", "The server is stopping."));
    return reader_.snapshot();
  }

  /// Lists the finding, unless it is dismissed or its kind is full. Returns whether it was listed.
  bool add(const std::optional<Detection>& detection) {
    if (!detection || is_full(detection->finding.kind)) return false;
    if (std::ranges::all_of(detection->dismissal_keys, [&](Digest key) { return dismissed_.contains(key); }))
      return false;
    found(detection->finding.kind).push_back(detection->to_stored());
    return true;
  }

  /// The same for a finding that archives all its records but the first.
  bool add_merge(const std::optional<Detection>& detection) {
    if (!add(detection)) return false;
    for (const StoredRecord& stored : detection->records) {
      const bool stays = &stored == detection->records.data();
      (stays ? kept_ : archived_).insert(stored.key);
      if (!stays) archived_ids_.insert(vault::digest_of(stored.record.id));
    }
    return true;
  }

  Result<> find_old_proposals() {
    const auto view = TRY(read());
    const auto pending = TRY(view->history().transactions(vault::TransactionState::pending, "", "", INT32_MAX));
    for (const vault::TransactionInfo& proposal : pending | std::views::reverse) {
      if (!is_full(FindingKind::old_proposal)) add(TRY(detector_.detect(*view, proposal)));
    }
    return {};
  }

  Result<> read_records() {
    const Instant time = reader_.now();
    for (vault::Key last = 0;;) {
      const auto view = TRY(read());
      const auto keys = TRY(view->keys_after(last, kRecordsPerSnapshot));
      if (keys.empty()) return {};
      last = keys.back();
      for (const vault::Key key : keys) {
        const auto stored = TRY(view->at(key));
        if (!stored || !stored->proposal.empty() || stored->record.domain == kSessionsDomain) continue;
        for (const FindingKind kind : kSingleRecordKinds) {
          if (!is_full(kind)) add(TRY(detector_.detect(*view, kind, {&*stored, 1})));
        }
        if (is_live_at(stored->record, time)) add_postings(*stored);
      }
    }
  }

  void add_postings(const StoredRecord& stored) {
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
  Result<> each_bucket(FindingKind kind, Result<> (VaultScan::*visit)(vault::View&, Bucket)) {
    std::vector<Posting> bucket;
    for (auto at = postings_.begin(); at != postings_.end() && !is_full(kind);) {
      bucket.clear();
      for (const uint64_t hash = at->hash; at != postings_.end() && at->hash == hash; ++at) {
        const bool can_lead = kind == FindingKind::duplicate ? at->is(Use::duplicate) : !at->is(Use::clash_if_older);
        if ((can_lead || !bucket.empty()) && !archived_.contains(rows_[at->row].key)) bucket.push_back(*at);
      }
      if (bucket.size() > 1) TRY((this->*visit)(*TRY(read()), bucket));
    }
    return {};
  }

  Result<> find_duplicates(vault::View& view, Bucket bucket) {
    std::deque<std::vector<StoredRecord>> groups;
    const auto close_oldest = [&]() -> Result<> {
      if (groups.front().size() > 1) add_merge(TRY(detector_.detect(view, FindingKind::duplicate, groups.front())));
      groups.pop_front();
      return {};
    };
    size_t misses = 0;
    for (const Posting posting : bucket) {
      auto stored = TRY(view.at(rows_[posting.row].key));
      if (!stored) continue;
      const auto group = std::ranges::find_if(
          groups, [&](const auto& one) { return seem_to_repeat(*stored, one.front(), view.now()); });
      if (group != groups.end()) {
        misses = 0;
        if (group->size() == kMaxCopies) break;
        group->push_back(*std::move(stored));
        continue;
      }
      if (++misses > kMaxMisses) break;
      groups.emplace_back().push_back(*std::move(stored));
      if (groups.size() > kWindowSize) TRY(close_oldest());
    }
    while (!groups.empty()) TRY(close_oldest());
    return {};
  }

  Result<> find_contradictions(vault::View& view, Bucket bucket) {
    std::deque<StoredRecord> window;
    size_t misses = 0;
    for (const Posting posting : bucket) {
      auto stored = TRY(view.at(rows_[posting.row].key));
      if (!stored) continue;
      bool is_matched = false;
      for (const StoredRecord& newer : window) {
        if (archived_.contains(newer.key) || archived_.contains(stored->key)) continue;
        const auto detection = TRY(detector_.detect(view, FindingKind::contradiction, std::array{newer, *stored}));
        is_matched = is_matched || detection;
        add_merge(detection);
      }
      misses = is_matched ? 0 : misses + 1;
      if (misses > kMaxMisses || is_full(FindingKind::contradiction)) break;
      if (!posting.is(Use::clash_if_older) && !archived_.contains(stored->key)) window.push_back(*std::move(stored));
      if (window.size() > kWindowSize) window.pop_front();
    }
    return {};
  }

  /// Finds duplicates in other words, the closest first. These are less certain, so they never undo an earlier finding.
  Result<> find_paraphrases() {
    std::map<uint64_t, std::vector<vault::Key>> groups;
    for (const Row& row : rows_) {
      if (!archived_.contains(row.key)) groups[row.group].push_back(row.key);
    }
    auto pairs = engine_.close_pairs(std::ranges::to<std::vector>(groups | std::views::values), kMinSimilarity, stop_);
    std::ranges::stable_sort(pairs, std::greater(), &search::ClosePair::similarity);
    for (const search::ClosePair& pair : pairs) {
      if (is_full(FindingKind::duplicate)) break;
      if (archived_.contains(pair.newer) || archived_.contains(pair.older)) continue;
      const auto view = TRY(read());
      const auto newer = TRY(view->at(pair.newer)), older = TRY(view->at(pair.older));
      if (!newer || !older || !seem_to_repeat(*older, *newer, view->now(), pair.similarity)) continue;
      const auto detection = TRY(detector_.detect(*view, FindingKind::duplicate, std::array{*newer, *older}));
      // A record that replaces another is never archived, because a chain of near matches can change the meaning.
      if (detection && !kept_.contains(detection->records.back().key)) add_merge(detection);
    }
    return {};
  }

  /// Gives the record if it is a fragment, is in no merge so far, and has not been dismissed as a fragment.
  Result<std::optional<StoredRecord>> available_fragment(vault::View& view, Digest id) {
    auto stored = TRY(view.find_by_digest(id));
    const bool is_available = stored && !archived_.contains(stored->key) && !kept_.contains(stored->key) &&
                              !dismissed_.contains(dismissal_key(FindingKind::fragments, stored->record.id)) &&
                              !fragment_group(view, *stored).empty();
    return is_available ? std::move(stored) : std::nullopt;
  }

  /// Each record of a group is often recalled with every other.
  Result<> find_fragments(const std::map<Digest, Digests>& co_recalled) {
    std::set<Digest> taken;
    for (const FindingKind kind : kSingleRecordKinds) {
      for (const StoredFinding& finding : found(kind)) taken.insert(finding.subjects.front());
    }
    for (const auto& [seed, others] : co_recalled) {
      if (taken.contains(seed) || others.size() < 2) continue;
      const auto view = TRY(read());
      const auto first = TRY(available_fragment(*view, seed));
      if (!first) continue;
      std::vector<StoredRecord> group = {*first};
      Digests ids = {seed};
      for (const Digest id : others) {
        const auto is_co_recalled = [&](Digest member) { return std::ranges::contains(co_recalled.at(id), member); };
        if (group.size() == kMaxFragments || taken.contains(id) || !std::ranges::all_of(ids, is_co_recalled)) continue;
        auto next = TRY(available_fragment(*view, id));
        if (!next || fragment_group(*view, *next) != fragment_group(*view, *first)) continue;
        group.push_back(*std::move(next));
        ids.push_back(id);
      }
      if (add(TRY(detector_.detect(*view, FindingKind::fragments, group)))) {
        taken.insert_range(found(FindingKind::fragments).back().subjects);
      }
    }
    return {};
  }

  VaultReader& reader_;
  search::Engine& engine_;
  Detector detector_;
  std::set<Digest> dismissed_;
  std::stop_token stop_;
  std::array<std::vector<StoredFinding>, kFindingKindNames.size()> found_;
  /// Deques grow without being copied.
  std::deque<Row> rows_;
  std::deque<Posting> postings_;
  /// The records that findings so far would archive, and those that would stay in their place.
  std::set<vault::Key> archived_, kept_;
  std::set<Digest> archived_ids_;
};

}  // namespace

Result<std::vector<StoredFinding>> scan_vault(VaultReader& reader, search::Engine& engine, const TidyOptions& options,
                                              TidyStore& store, const std::stop_token& stop) {
  const auto recalls = TRY(store.recalls());
  return VaultScan(reader, engine, options, TRY(store.dismissed()), stop).run(recalls);
}

}  // namespace memoor::tidy
