#include "search/links/linker.hpp"

#include <algorithm>
#include <ranges>

#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

/// Saving changes the corpus, which empties the cache of filters. So passages are saved many at a time.
constexpr size_t kAnnotationsAtOnce = 256;
/// Searches wait for a backlog of up to that many passages, until it is this old.
constexpr auto kLinkTimeout = std::chrono::seconds(2);
/// Linking would slow a run of writes, so it waits for a pause in them, for a search, or for this long at most.
constexpr auto kPauseInWrites = std::chrono::milliseconds(50);
constexpr auto kLongestDeferral = std::chrono::seconds(1);
constexpr auto kLinkRetry = std::chrono::seconds(5);

/// Whether the passage could outdate anything: it is a short statement in force, and no reference material.
bool states_a_fact(const PassageInfo& passage, const Partition& partition) {
  return passage.has(whole_document) && !passage.has(has_properties) && !is_retired(passage.status) &&
         partition.domain != kSessionsDomain && passage.reading.roles[TextRole::reference] < 0.8F;
}

}  // namespace

void Linker::start(Vectorizer& vectorizer) {
  vectorizer_ = &vectorizer;
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Linker::wake() {
  const Lock lock(mutex_);
  last_wake_ = std::chrono::steady_clock::now();
  if (wakes_++ != wakes_served_) return;
  behind_since_ = last_wake_;
  changed_.notify_all();
}

void Linker::catch_up() {
  Lock lock(mutex_);
  const uint64_t wanted = wakes_awaited_ = wakes_;
  if (wakes_served_ < wanted) changed_.notify_all();
  changed_.wait_until(lock, behind_since_ + kLinkTimeout,
                      [&]() REQUIRES(mutex_) { return wakes_served_ >= wanted || backlog_ > kAnnotationsAtOnce; });
}

void Linker::run(const std::stop_token& stop) {
  Lock lock(mutex_);
  while (changed_.wait(lock, stop, [this]() REQUIRES(mutex_) { return wakes_served_ < wakes_; }) &&
         !stop.stop_requested()) {
    const auto is_awaited = [this]() REQUIRES(mutex_) { return wakes_awaited_ > wakes_served_; };
    const auto due = std::min(last_wake_ + kPauseInWrites, behind_since_ + kLongestDeferral);
    if (!is_awaited() && std::chrono::steady_clock::now() < due) {
      changed_.wait_until(lock, stop, due, is_awaited);
      continue;
    }
    const uint64_t wakes = wakes_;
    lock.unlock();
    // During a bulk load the older records have no vectors yet. The vectorizer calls `wake` when it is done.
    const Result<> done = vectorizer_->is_busy() ? Result<>() : link_pending(stop);
    lock.lock();
    wakes_served_ = wakes;
    behind_since_ = std::chrono::steady_clock::now();
    backlog_ = done ? 0 : SIZE_MAX;
    changed_.notify_all();
    if (done) continue;
    log(LogLevel::warning, fmt("Records could not be linked ({}). Memoor will try again.", name_of(done.error().code)));
    changed_.wait_for(lock, stop, kLinkRetry, [] { return false; });
    ++wakes_;
  }
}

Result<> Linker::link_pending(const std::stop_token& stop) {
  std::vector<PassageId> pending;
  // A passage that cannot get its vector now is linked by its words, and again when it has one.
  const bool is_stalled = vectorizer_->is_stalled();
  corpus_.read([&](const Corpus& corpus) {
    for (const PassageInfo& passage : corpus.passages.all()) {
      if (!corpus.awaits_links(passage)) continue;
      if (is_stalled || !vectorizer_->awaits_vector(corpus, passage)) pending.push_back(passage.id);
    }
  });
  for (size_t left = pending.size(); left > 0 && !stop.stop_requested();) {
    {
      const Lock lock(mutex_);
      backlog_ = left;
      changed_.notify_all();
    }
    std::vector<Annotation> batch;
    std::vector<PassageId> outdated;
    const auto add = [&](PassageId id, std::vector<PassageId>& found) -> Result<> {
      auto annotation = TRY(annotate(id, pending.size() > kBulkBacklog, found));
      if (annotation) batch.push_back(*std::move(annotation));
      return {};
    };
    for (size_t count = 0; count < kAnnotationsAtOnce && left > 0; ++count) TRY(add(pending[--left], outdated));
    // A record that is older than others arrived after them, or was edited. The pending ones have seen it.
    std::vector<PassageId> ignored;
    for (const PassageId id : std::ranges::to<std::set>(outdated)) {
      if (!std::ranges::binary_search(pending, id)) TRY(add(id, ignored));
    }
    TRY(save(batch));
  }
  return {};
}

Result<std::optional<Annotation>> Linker::annotate(PassageId id, bool is_bulk, std::vector<PassageId>& outdated) {
  PassageInfo passage;
  Partition partition;
  Filter filter;
  Hash model = 0;
  bool is_a_turn = false;
  bool has_more_private = false;
  const bool is_ready = corpus_.read([&](const Corpus& corpus) {
    const std::optional<Position> position = corpus.passages.find(id);
    if (!position) return false;
    passage = corpus.passages[*position];
    passage.reading.evidence = corpus.evidence_for(passage);
    partition = corpus.passages.partitions()[passage.partition];
    model = corpus.calibration.key;
    filter = {.user_id = partition.user_id,
              .scopes = linked_scopes(partition.scope),
              .ceiling = partition.privacy,
              .viewer = partition.audience,
              .history = true};
    has_more_private = std::ranges::any_of(corpus.passages.partitions(), [&](const Partition& other) {
      return other.privacy > partition.privacy && filter.scopes->contains(other.scope);
    });
    if (passage.has(starts_with_speaker)) {
      const auto admitted = filters_.get(corpus, filter);
      const uint32_t ordinal = admitted->ordinal_of(id);
      is_a_turn = ordinal != FilteredPassages::kExcluded && is_turn(corpus.passages, admitted->positions, ordinal);
    }
    return true;
  });
  const auto stored = is_ready ? TRY(texts_.passage(id)) : std::nullopt;
  if (!stored) return std::nullopt;

  std::optional<ModelVector> vector;
  if (const auto codes = passage.is_embedded ? vectorizer_->stored(model, passage.text_hash) : std::nullopt) {
    vector = {model, dequantize(*codes)};
  }
  if (const Evidence evidence = passage.reading.evidence; vector && evidence == Evidence::fitted_vector) {
    passage.reading = read_passage(models_, TRY(texts_.terms(id)), vector->vector);
    passage.reading.evidence = evidence;
  }
  Annotation annotation{id, passage.reading};
  if (is_a_turn || !states_a_fact(passage, partition)) return annotation;

  if (is_bulk && passage.reading.announces_change() < kAnnouncedInBulk) vector.reset();
  Question question{.terms = query_terms(stored->text)};
  std::erase_if(question.terms, [](const QueryTerm& term) { return !term.is_word; });
  question.terms = limit_terms(std::move(question.terms), kMaxLinkTerms);
  // A search by words alone is quicker in the local index, so it is kept from the database.
  const Privacy privacy = vector ? partition.privacy : Privacy::no_upload;
  const auto link_from = [&](Privacy min_privacy) {
    return retrieve_({question, filter, {}, vector}, privacy, [&](const Signals& signals) -> Result<> {
      const FoundLinks found = TRY(find_links(signals, models_, texts_, passage, stored->text, min_privacy));
      annotation.links.append_range(found.links);
      outdated.append_range(found.newer);
      return {};
    });
  };
  // More private records get a search of their own, so that they have no effect on the links between the others.
  TRY(link_from(Privacy::open));
  filter.ceiling = Privacy::no_upload;
  if (has_more_private) TRY(link_from(static_cast<Privacy>(std::to_underlying(partition.privacy) + 1)));
  return annotation;
}

Result<> Linker::save(std::span<const Annotation> annotations) {
  if (annotations.empty()) return {};
  TRY(texts_.annotate(annotations));
  corpus_.write([&](Corpus& corpus) {
    for (const Annotation& annotation : annotations) {
      if (const auto at = corpus.passages.find(annotation.id)) corpus.passages.set_reading(*at, annotation.reading);
    }
  });
  return {};
}

}  // namespace memoor::search
