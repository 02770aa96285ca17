#include "search/postgres/mirror.hpp"

#include <algorithm>

#include "search/sieve.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/sentences.hpp"

namespace memoor::search::postgres {
namespace {

using namespace std::chrono_literals;

constexpr size_t kBatch = 500;
/// A search waits this long for less than a batch, and a purge this long for the tables to go.
constexpr auto kSearchPatience = 4s;
constexpr auto kPurgePatience = 30s;
/// While nothing happens, how often the corpus is looked at, and how often the database.
constexpr auto kLookInterval = 200ms;
constexpr auto kCheckInterval = 3s;
constexpr auto kFirstRetry = 100ms;
constexpr auto kLongestRetry = 3'000ms;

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
  /// Passages that are there without the vector that they have here, and the hashes of their texts.
  std::vector<std::pair<PassageId, Hash>> bare;
};

Mirror::Mirror(Place place, std::string generation, const Corpus& corpus, TextStore& texts, Vectorizer& vectorizer)
    : place_(std::move(place)),
      corpus_(corpus),
      texts_(texts),
      vectorizer_(vectorizer),
      generation_(std::move(generation)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Mirror::~Mirror() {
  const std::scoped_lock lock(mutex_);
  thread_.request_stop();
  session_.request_stop();
}

std::optional<Mirror::Reach> Mirror::catch_up() {
  const uint64_t wanted = corpus_version();
  std::unique_lock lock(mutex_);
  const auto is_settled = [&] { return matched_ >= wanted || is_far_behind_ || !failure_.empty(); };
  if (!is_settled()) {
    woken_ = true;
    changed_.notify_all();
    // If the database is stuck, only this search is held up.
    if (!changed_.wait_for(lock, kSearchPatience, is_settled)) is_far_behind_ = true;
  }
  return reach_;
}

void Mirror::suspend(const Error& error) {
  const std::scoped_lock lock(mutex_);
  note_failure(error);
  session_.request_stop();
}

Result<> Mirror::start_afresh(std::string generation) {
  std::unique_lock lock(mutex_);
  generation_ = std::move(generation);
  reach_.reset();
  matched_.reset();
  session_.request_stop();
  changed_.wait_for(lock, kPurgePatience,
                    [this, last = sessions_] { return generation_made_ == generation_ || failed_session_ > last; });
  if (generation_made_ == generation_) return {};
  return fail(Code::unavailable, "PostgreSQL cannot be reached, so it may still hold the terms of removed records.",
              "Memoor erases them as soon as it is back. `memoor status` shows the cause.");
}

Health Mirror::qualify(Health health) const {
  const std::scoped_lock lock(mutex_);
  if (!failure_.empty()) {
    return {IndexState::degraded, health.pending,
            fmt("{} Keyword search still works, and Memoor keeps trying.", failure_)};
  }
  if (health.state != IndexState::fresh || matched_ == corpus_.version()) return health;
  return {IndexState::stale, health.pending, "Some records can only be found by keywords until they reach PostgreSQL."};
}

void Mirror::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  for (auto retry = kFirstRetry; !stop.stop_requested(); retry = std::min(2 * retry, kLongestRetry)) {
    session_ = {};
    ++sessions_;
    const std::stop_token ended = session_.get_token();
    const std::string generation = generation_;
    const auto started = Clock::now();
    lock.unlock();
    const Result<> followed = follow(generation, ended);
    lock.lock();
    if (!followed && !ended.stop_requested()) {
      failed_session_ = sessions_;
      note_failure(followed.error());
    }
    if (Clock::now() - started > kLongestRetry) retry = kFirstRetry;
    changed_.wait_for(lock, stop, retry, [&] { return generation != generation_; });
  }
}

Result<> Mirror::follow(const std::string& generation, const std::stop_token& stop) {
  Tables tables = TRY(Tables::for_writing(place_, generation, stop));
  std::unique_lock lock(mutex_);
  generation_made_ = generation;
  Reach reach{.session = sessions_};
  changed_.notify_all();
  lock.unlock();

  reach.model = TRY(tables.model());
  std::vector<Held> held = TRY(tables.contents());
  const auto publish = [&](bool is_far_behind, std::optional<uint64_t> matched) {
    const std::scoped_lock guard(mutex_);
    if (stop.stop_requested()) return;
    reach_ = reach;
    failure_.clear();
    is_far_behind_ = is_far_behind;
    if (matched) matched_ = matched;
    changed_.notify_all();
  };
  while (!stop.stop_requested()) {
    Difference difference = compare(held);
    const bool is_large = difference.missing.size() == kBatch || difference.bare.size() == kBatch;
    if (difference.model != 0 && difference.model != reach.model) {
      TRY(tables.change_model(difference.model, difference.dimensions));
      reach.model = difference.model;
      for (Held& passage : held) passage.has_vector = false;
      reach.has_graph = false;
      continue;
    }
    TRY(send(tables, difference, held));
    if (difference.missing.size() < kBatch) reach.terms_to = difference.last_id;
    if (is_large) {
      publish(true, std::nullopt);
      continue;
    }
    // No search walks the graph of a few, and a first large load is quicker without one.
    if (!reach.has_graph && difference.model != 0 && difference.is_embedded && held.size() > kFew) {
      publish(true, std::nullopt);
      TRY(tables.build_graph(difference.dimensions));
      reach.has_graph = true;
    }
    publish(false, difference.version);
    TRY(rest(tables, difference.version, stop));
  }
  return {};
}

Mirror::Difference Mirror::compare(std::span<const Held> held) const {
  const auto lock = corpus_.read();
  const auto entries = corpus_.catalog.entries();
  Difference difference{corpus_.version(), entries.empty() ? 0 : entries.back().id, corpus_.model.key,
                        corpus_.vectors.dimensions()};
  auto next = held.begin();
  for (const Entry& entry : entries) {
    if (!corpus_.is_remote(entry)) continue;
    const auto is_same = [&] { return next->id == entry.id && next->mark == mark_of(entry); };
    for (; next != held.end() && next->id <= entry.id && !is_same(); ++next) difference.surplus.push_back(next->id);
    const bool is_held = next != held.end() && is_same();
    if (!is_held && difference.missing.size() == kBatch) continue;
    if (!is_held) difference.missing.push_back({entry, key_of(corpus_.catalog.shelves()[entry.shelf])});
    const bool has_vector = is_held && (next++)->has_vector;
    if (!has_vector && entry.is_embedded && difference.bare.size() < kBatch) {
      difference.bare.emplace_back(entry.id, entry.text);
    }
    if (vectorizer_.awaits_vector(entry)) difference.is_embedded = false;
  }
  for (; next != held.end(); ++next) difference.surplus.push_back(next->id);
  return difference;
}

Result<> Mirror::send(Tables& tables, Difference& difference, std::vector<Held>& held) {
  if (!difference.surplus.empty()) {
    TRY(tables.remove(difference.surplus));
    std::erase_if(held, [&](const Held& one) { return std::ranges::binary_search(difference.surplus, one.id); });
  }
  if (!difference.missing.empty()) {
    const auto old_size = std::ssize(held);
    for (Upload& upload : difference.missing) {
      upload.terms = TRY(texts_.terms(upload.entry.id));
      held.push_back({upload.entry.id, mark_of(upload.entry)});
    }
    std::ranges::inplace_merge(held, held.begin() + old_size, {}, &Held::id);
    TRY(tables.add(difference.missing));
  }
  Vectors vectors;
  for (const auto& [id, text] : difference.bare) {
    // One that the cache has lost is embedded again at the next start.
    if (auto codes = vectorizer_.stored(difference.model, text)) vectors.emplace(id, *std::move(codes));
    std::ranges::lower_bound(held, id, {}, &Held::id)->has_vector = true;
  }
  return vectors.empty() ? Result<>() : tables.add(vectors);
}

Result<> Mirror::rest(Tables& tables, uint64_t version, const std::stop_token& stop) {
  auto checked = Clock::now();
  do {
    if (Clock::now() - checked > kCheckInterval) {
      TRY(tables.model());
      checked = Clock::now();
    }
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, kLookInterval, [this] { return std::exchange(woken_, false); });
  } while (!stop.stop_requested() && corpus_version() == version);
  return {};
}

uint64_t Mirror::corpus_version() const {
  const auto lock = corpus_.read();
  return corpus_.version();
}

void Mirror::note_failure(const Error& error) {
  if (failure_.empty()) log(LogLevel::warning, "PostgreSQL has failed and will be tried again. See `memoor status`.");
  failure_ = sentences_of(error);
  reach_.reset();
  matched_.reset();
  changed_.notify_all();
}

}  // namespace memoor::search::postgres
