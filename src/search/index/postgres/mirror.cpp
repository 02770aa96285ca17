#include "search/index/postgres/mirror.hpp"

#include <algorithm>

#include "search/rank/parameters.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor::search::postgres {
namespace {

using namespace std::chrono_literals;

constexpr size_t kBatch = 500;
/// How long a search waits for a backlog of less than one batch, and how long a purge waits for the tables' removal.
constexpr auto kSearchTimeout = 4s;
constexpr auto kPurgeTimeout = 30s;
constexpr auto kCorpusPollInterval = 200ms;
constexpr auto kDatabaseCheckInterval = 3s;
constexpr auto kFirstRetry = 100ms;
constexpr auto kMaxRetry = 3'000ms;

}  // namespace

/// The next batch of work.
struct Mirror::Difference {
  uint64_t version = 0;
  PassageId last_id = 0;
  Hash model = 0;
  size_t dimensions = 0;
  /// Whether no passage waits for the model.
  bool is_embedded = true;
  std::vector<PassageId> surplus;
  std::vector<Upload> missing;
  /// Passages that have a vector locally but not in the tables, with the hashes of their texts.
  std::vector<std::pair<PassageId, Hash>> missing_vectors;
};

Mirror::Mirror(Location location, std::string generation, const SharedCorpus& corpus, TextStore& texts,
               Vectorizer& vectorizer)
    : location_(std::move(location)),
      corpus_(corpus),
      texts_(texts),
      vectorizer_(vectorizer),
      generation_(std::move(generation)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Mirror::~Mirror() {
  const Lock lock(mutex_);
  thread_.request_stop();
  session_.request_stop();
}

std::optional<Mirror::SyncState> Mirror::catch_up() {
  const uint64_t wanted = corpus_version();
  Lock lock(mutex_);
  const auto is_settled = [&]() REQUIRES(mutex_) {
    return synced_version_ >= wanted || is_far_behind_ || !failure_.empty();
  };
  if (!is_settled()) {
    woken_ = true;
    changed_.notify_all();
    // If the database is stuck, only this search waits: later ones see the flag.
    if (!changed_.wait_for(lock, kSearchTimeout, is_settled)) is_far_behind_ = true;
  }
  return state_;
}

void Mirror::suspend(const Error& error) {
  const Lock lock(mutex_);
  record_failure(error);
  session_.request_stop();
}

Result<> Mirror::recreate_tables(std::string generation) {
  Lock lock(mutex_);
  generation_ = std::move(generation);
  state_.reset();
  synced_version_.reset();
  session_.request_stop();
  changed_.wait_for(lock, kPurgeTimeout, [this, last = sessions_]() REQUIRES(mutex_) {
    return created_generation_ == generation_ || failed_session_ > last;
  });
  if (created_generation_ == generation_) return {};
  return fail(Code::unavailable,
              msg("postgres.may_hold_terms",
                  "PostgreSQL cannot be reached, so it may still hold the terms of removed records."),
              msg("postgres.will_erase", "Memoor erases them as soon as it is back. `memoor status` shows the cause."));
}

Health Mirror::adjust_health(const Corpus& corpus, Health health) const {
  const Lock lock(mutex_);
  if (!failure_.empty()) {
    return {IndexState::degraded, health.pending,
            msg("index.keeps_trying", "{} Keyword search still works, and Memoor keeps trying.", failure_)};
  }
  if (health.state != IndexState::fresh || synced_version_ == corpus.version) return health;
  return {IndexState::stale, health.pending,
          msg("index.mirroring", "Some records can only be found by keywords until they reach PostgreSQL.")};
}

void Mirror::run(const std::stop_token& stop) {
  Lock lock(mutex_);
  for (auto retry = kFirstRetry; !stop.stop_requested(); retry = std::min(2 * retry, kMaxRetry)) {
    session_ = {};
    ++sessions_;
    const std::stop_token ended = session_.get_token();
    const std::string generation = generation_;
    const auto started = Clock::now();
    lock.unlock();
    const Result<> replicated = replicate(generation, ended);
    lock.lock();
    if (!replicated && !ended.stop_requested()) {
      failed_session_ = sessions_;
      record_failure(replicated.error());
    }
    if (Clock::now() - started > kMaxRetry) retry = kFirstRetry;
    changed_.wait_for(lock, stop, retry, [&]() REQUIRES(mutex_) { return generation != generation_; });
  }
}

Result<> Mirror::replicate(const std::string& generation, const std::stop_token& stop) {
  Tables tables = TRY(Tables::for_writing(location_, generation, stop));
  Lock lock(mutex_);
  created_generation_ = generation;
  SyncState state{.session = sessions_};
  changed_.notify_all();
  lock.unlock();

  state.model = TRY(tables.model());
  std::vector<StoredPassage> stored = TRY(tables.contents());
  const auto publish = [&](bool is_far_behind, std::optional<uint64_t> synced_version) {
    const Lock guard(mutex_);
    if (stop.stop_requested()) return;
    state_ = state;
    failure_ = {};
    is_far_behind_ = is_far_behind;
    if (synced_version) synced_version_ = synced_version;
    changed_.notify_all();
  };
  while (!stop.stop_requested()) {
    Difference difference = corpus_.read([&](const Corpus& corpus) { return compare(corpus, stored); });
    const bool is_large = difference.missing.size() == kBatch || difference.missing_vectors.size() == kBatch;
    if (difference.model != 0 && difference.model != state.model) {
      TRY(tables.change_model(difference.model, difference.dimensions));
      state.model = difference.model;
      for (StoredPassage& passage : stored) passage.has_vector = false;
      state.has_hnsw = false;
      continue;
    }
    TRY(send(tables, difference, stored));
    if (difference.missing.size() < kBatch) state.terms_to = difference.last_id;
    if (is_large) {
      publish(true, std::nullopt);
      continue;
    }
    // Searches of a small corpus do not use the HNSW index, and a first large load is faster without it.
    if (!state.has_hnsw && difference.model != 0 && difference.is_embedded && stored.size() > kMaxRankedInFull) {
      publish(true, std::nullopt);
      TRY(tables.build_hnsw(difference.dimensions));
      state.has_hnsw = true;
    }
    publish(false, difference.version);
    TRY(wait_for_change(tables, difference.version, stop));
  }
  return {};
}

Mirror::Difference Mirror::compare(const Corpus& corpus, std::span<const StoredPassage> stored) const {
  const auto passages = corpus.passages.all();
  Difference difference{corpus.version, passages.empty() ? 0 : passages.back().id, corpus.calibration.key,
                        corpus.vectors.dimensions()};
  auto next = stored.begin();
  for (const PassageInfo& passage : passages) {
    if (!corpus.is_remote(passage)) continue;
    const auto is_same = [&] { return next->id == passage.id && next->checksum == checksum_of(passage); };
    for (; next != stored.end() && next->id <= passage.id && !is_same(); ++next) difference.surplus.push_back(next->id);
    const bool is_stored = next != stored.end() && is_same();
    if (!is_stored && difference.missing.size() == kBatch) continue;
    if (!is_stored) difference.missing.push_back({passage, key_of(corpus.passages.partitions()[passage.partition])});
    const bool has_vector = is_stored && (next++)->has_vector;
    if (!has_vector && passage.is_embedded && difference.missing_vectors.size() < kBatch) {
      difference.missing_vectors.emplace_back(passage.id, passage.text_hash);
    }
    if (vectorizer_.awaits_vector(corpus, passage)) difference.is_embedded = false;
  }
  for (; next != stored.end(); ++next) difference.surplus.push_back(next->id);
  return difference;
}

Result<> Mirror::send(Tables& tables, Difference& difference, std::vector<StoredPassage>& stored) {
  if (!difference.surplus.empty()) {
    TRY(tables.remove(difference.surplus));
    std::erase_if(stored,
                  [&](const StoredPassage& one) { return std::ranges::binary_search(difference.surplus, one.id); });
  }
  if (!difference.missing.empty()) {
    const auto old_size = std::ssize(stored);
    for (Upload& upload : difference.missing) {
      upload.terms = TRY(texts_.terms(upload.passage.id));
      stored.push_back({upload.passage.id, checksum_of(upload.passage)});
    }
    std::ranges::inplace_merge(stored, stored.begin() + old_size, {}, &StoredPassage::id);
    TRY(tables.add(difference.missing));
  }
  VectorsById vectors;
  for (const auto& [id, text] : difference.missing_vectors) {
    // A vector that the store has lost is embedded again at the next start.
    if (auto codes = vectorizer_.stored(difference.model, text)) vectors.emplace(id, *std::move(codes));
    std::ranges::lower_bound(stored, id, {}, &StoredPassage::id)->has_vector = true;
  }
  return vectors.empty() ? Result<>() : tables.add(vectors);
}

Result<> Mirror::wait_for_change(Tables& tables, uint64_t version, const std::stop_token& stop) {
  auto checked = Clock::now();
  do {
    if (Clock::now() - checked > kDatabaseCheckInterval) {
      TRY(tables.model());
      checked = Clock::now();
    }
    Lock lock(mutex_);
    changed_.wait_for(lock, stop, kCorpusPollInterval,
                      [this]() REQUIRES(mutex_) { return std::exchange(woken_, false); });
  } while (!stop.stop_requested() && corpus_version() == version);
  return {};
}

uint64_t Mirror::corpus_version() const {
  return corpus_.read([](const Corpus& corpus) { return corpus.version; });
}

void Mirror::record_failure(const Error& error) {
  if (failure_.empty()) log(LogLevel::warning, "PostgreSQL has failed and will be tried again. See `memoor status`.");
  failure_ = message_with_hint(error);
  state_.reset();
  synced_version_.reset();
  changed_.notify_all();
}

}  // namespace memoor::search::postgres
