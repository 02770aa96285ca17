#include "search/vectorizer.hpp"

#include <algorithm>
#include <ranges>

#include "embedding/heap.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/sentences.hpp"

namespace memoor::search {
namespace {

using namespace std::chrono_literals;
using embedding::Urgency;

constexpr size_t kLargestBatch = 64;
/// So many batches in a row are a bulk load, which leaves much freed memory behind.
constexpr size_t kBatchesOfALoad = 8;
/// A search waits for at most this many passages, for at most `kPatience`, and not if the thread seems stuck.
constexpr size_t kSmallBacklog = 256;
constexpr auto kPatience = 4s;
constexpr auto kFirstRetry = 100ms;
constexpr auto kLongestRetry = 60'000ms;
/// The longest delays while someone is searching or writing.
constexpr auto kRetryInUse = 2s;
constexpr auto kDownloadRetryInUse = 15s;
/// While the embedder is in use, this often it is asked whether its model is still the same.
constexpr auto kCheckInterval = 30s;
/// Vectors of removed text are kept this long, for an undo or a rebuild that brings the text back.
constexpr auto kTidyDelay = 10min;

}  // namespace

Vectorizer::Vectorizer(std::unique_ptr<embedding::Embedder> embedder, const Path& store, Corpus& corpus,
                       TextStore& texts)
    : embedder_(std::move(embedder)),
      ceiling_(embedder_ ? embedder_->ceiling() : Privacy::open),
      corpus_(corpus),
      texts_(texts),
      store_(store),
      downloading_(embedder_ && embedder_->needs_download()),
      batch_size_(kLargestBatch) {
  if (embedder_) thread_ = std::jthread([this] { run(stop_.get_token()); });
}

Vectorizer::~Vectorizer() { stop_.request_stop(); }

void Vectorizer::wake() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(idle_, false)) last_progress_ = Clock::now();
  ++changes_;
  woken_ = true;
  changed_.notify_all();
}

void Vectorizer::catch_up() {
  if (!embedder_) return;
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, last_progress_ + kPatience, [this, wanted = changes_] {
    return changes_embedded_ >= wanted || downloading_ || !failure_.empty() || backlog_ > kSmallBacklog;
  });
}

std::optional<Meaning> Vectorizer::embed_question(const std::string& text) {
  const std::optional<Model> model = usable_model();
  if (!model) return std::nullopt;
  auto vectors = embed(*model, {&text, 1}, Urgency::interactive);
  if (vectors) return Meaning{model->key, std::move(vectors->front())};
  suspend(vectors.error());
  return std::nullopt;
}

std::optional<Meaning> Vectorizer::embed_passage(const std::string& text, Privacy privacy) {
  const std::optional<Model> model = privacy <= ceiling_ ? usable_model() : std::nullopt;
  if (!model) return std::nullopt;
  const auto vectors = find_or_embed(*model, {&text, 1}, Urgency::interactive);
  if (vectors) return Meaning{model->key, restore(vectors->front())};
  suspend(vectors.error());
  return std::nullopt;
}

bool Vectorizer::awaits_vector(const Entry& entry) const {
  return !entry.is_embedded && embedder_ && corpus_.catalog.shelves()[entry.shelf].privacy <= ceiling_;
}

Health Vectorizer::health(size_t pending) const {
  const auto keywords_only = [pending](IndexState state, std::string_view cause) {
    return Health{state, pending, fmt("{} Search goes by keywords alone.", cause)};
  };
  if (!embedder_) return keywords_only(IndexState::degraded, "No embedding model is set.");
  const std::scoped_lock lock(mutex_);
  if (!failure_.empty()) {
    return {IndexState::degraded, pending, fmt("{} Keyword search still works, and Memoor keeps trying.", failure_)};
  }
  if (!usable_) {
    return keywords_only(IndexState::stale,
                         downloading_ ? "The embedding model is downloading." : "The embedding model is loading.");
  }
  if (pending == 0) return {.state = IndexState::fresh};
  return {IndexState::stale, pending, "Some records can only be found by keywords until they are embedded."};
}

Result<> Vectorizer::erase_unused() {
  std::vector<Hash> texts;
  std::ranges::transform(reference_sentences(), std::back_inserter(texts), hash_of);
  {
    const auto lock = corpus_.read();
    std::ranges::transform(corpus_.catalog.entries(), std::back_inserter(texts), &Entry::text);
  }
  std::ranges::sort(texts);
  return store_.keep_only(texts);
}

void Vectorizer::run(const std::stop_token& stop) {
  auto retry = kFirstRetry;
  size_t batches = 0;
  while (!stop.stop_requested()) {
    const Result<bool> worked = check_model().and_then([this] { return fill(); });
    if (worked && *worked) {
      retry = kFirstRetry;
      ++batches;
    } else if (worked) {
      if (std::exchange(batches, 0) >= kBatchesOfALoad) embedding::return_free_memory();
      rest(stop);
    } else if (!stop.stop_requested()) {
      back_off(worked.error(), retry, stop);
      retry = std::min(2 * retry, kLongestRetry);
    }
  }
}

Result<> Vectorizer::check_model() {
  {
    const std::scoped_lock lock(mutex_);
    woken_ = false;
    if (usable_ && Clock::now() < next_check_) return {};
  }
  Result<Model> model = embedder_->load(stop_.get_token()).and_then([this] { return probe_model(); });
  // Only this thread changes the corpus's model, so it may read that without the lock.
  if (model && model->key != corpus_.model.key) adopt(*model);
  const std::scoped_lock lock(mutex_);
  usable_.reset();
  usable_ = TRY(std::move(model));
  downloading_ = false;
  next_check_ = Clock::now() + kCheckInterval;
  last_progress_ = Clock::now();
  if (failed_at_ == kNoFailure) failure_.clear();
  return {};
}

Result<Model> Vectorizer::probe_model() {
  // Asked anew each time: it shows that the embedder works, and a new size makes a new model whatever its name.
  const std::vector<std::string> sentences = reference_sentences();
  const auto sample = TRY(embedder_->embed(std::span(sentences).first(1), Urgency::background, stop_.get_token()));
  const size_t dimensions = sample.front().size();
  const Model blank{model_key(dimensions), std::vector<float>(dimensions)};
  return measure_model(blank.key, TRY(find_or_embed(blank, sentences, Urgency::background)));
}

void Vectorizer::adopt(const Model& model) {
  std::vector<Task> tasks;
  {
    const auto lock = corpus_.write();
    corpus_.model = model;
    corpus_.vectors = VectorTable(model.centre);
    for (Position at = 0; const Entry& entry : corpus_.catalog.entries()) {
      corpus_.catalog.set_vector(at++, kNoVector);
      if (awaits_vector(entry)) tasks.push_back({entry.id, entry.text});
    }
  }
  std::ranges::sort(tasks, {}, &Task::text);
  store_.each(model.key, [&](Hash text, std::span<const int8_t> codes) {
    for (const Task& task : std::ranges::equal_range(tasks, text, {}, &Task::text)) {
      const auto lock = corpus_.write();
      attach(task.id, codes);
    }
  });
}

void Vectorizer::attach(PassageId id, std::span<const int8_t> codes) {
  const std::optional<Position> position = corpus_.catalog.find(id);
  if (!position || codes.size() != corpus_.vectors.dimensions()) return;
  if (corpus_.is_remote(corpus_.catalog.entries()[*position])) {
    corpus_.catalog.set_embedded(*position);
  } else {
    corpus_.catalog.set_vector(*position, corpus_.vectors.add(codes));
  }
}

Result<bool> Vectorizer::fill() {
  std::unique_lock lock(mutex_);
  const uint64_t changes = changes_;
  lock.unlock();
  const std::vector<PassageId> batch = next_batch();
  const Result<> done = batch.empty() ? Result<>() : fill_batch(batch);
  lock.lock();
  if (done && batch.size() == backlog_) changes_embedded_ = changes;
  changed_.notify_all();
  if (batch.empty()) return std::exchange(failed_at_, kNoFailure) != kNoFailure;
  batch_size_ = done ? std::min(2 * batch_size_, kLargestBatch) : 1;
  if (!done) failed_at_ = batch.size() == 1 ? batch.front() : batch.front() + 1;
  return done.transform([] { return true; });
}

std::vector<PassageId> Vectorizer::next_batch() {
  std::vector<PassageId> batch;
  size_t backlog = 0;
  {
    const auto lock = corpus_.read();
    for (const Entry& entry : corpus_.catalog.entries() | std::views::reverse) {
      if (!awaits_vector(entry)) continue;
      if (entry.id < failed_at_ && batch.size() < batch_size_) batch.push_back(entry.id);
      if (++backlog > kSmallBacklog && batch.size() == batch_size_) break;
    }
  }
  const std::scoped_lock lock(mutex_);
  backlog_ = backlog;
  if (usable_ && backlog == 0) failure_.clear();
  changed_.notify_all();
  return batch;
}

Result<> Vectorizer::fill_batch(std::span<const PassageId> batch) {
  std::vector<PassageId> ids;
  std::vector<std::string> texts;
  for (const PassageId id : batch) {
    std::optional<Passage> passage = TRY(texts_.passage(id));
    if (!passage) continue;
    ids.push_back(id);
    texts.push_back(std::move(passage->text));
  }
  const std::vector<Codes> vectors = TRY(find_or_embed(corpus_.model, texts, Urgency::background));
  {
    const auto lock = corpus_.write();
    for (size_t at = 0; at < ids.size(); ++at) attach(ids[at], vectors[at]);
  }
  const std::scoped_lock lock(mutex_);
  last_progress_ = Clock::now();
  if (usable_) failure_.clear();
  return {};
}

Result<std::vector<embedding::Vector>> Vectorizer::embed(const Model& model, std::span<const std::string> texts,
                                                         Urgency urgency) {
  auto vectors = TRY(embedder_->embed(texts, urgency, stop_.get_token()));
  const auto fits = [&](const embedding::Vector& vector) { return vector.size() == model.centre.size(); };
  if (!std::ranges::all_of(vectors, fits) || model_key(model.centre.size()) != model.key) {
    return fail(Code::upstream_failed, "The embedding model has changed.");
  }
  return vectors;
}

Hash Vectorizer::model_key(size_t dimensions) const { return hash_of(fmt("{} {}", embedder_->key(), dimensions)); }

Result<std::vector<Codes>> Vectorizer::find_or_embed(const Model& model, std::span<const std::string> texts,
                                                     Urgency urgency) {
  std::map<Hash, Codes> known;
  std::vector<Hash> hashes;
  std::vector<Hash> new_hashes;
  std::vector<std::string> new_texts;
  for (const std::string& text : texts) {
    const auto [slot, is_first] = known.try_emplace(hashes.emplace_back(hash_of(text)));
    if (!is_first) continue;
    slot->second = store_.find(model.key, slot->first).value_or(Codes());
    if (slot->second.size() == model.centre.size()) continue;
    new_hashes.push_back(slot->first);
    new_texts.push_back(text);
  }
  if (!new_texts.empty()) {
    std::vector<Codes> made;
    for (const embedding::Vector& vector : TRY(embed(model, new_texts, urgency))) made.push_back(quantize(vector));
    store_.save(model.key, new_hashes, made);
    for (size_t at = 0; at < made.size(); ++at) known[new_hashes[at]] = std::move(made[at]);
  }
  std::vector<Codes> vectors;
  std::ranges::transform(hashes, std::back_inserter(vectors), [&](Hash hash) { return known[hash]; });
  return vectors;
}

void Vectorizer::back_off(const Error& error, Clock::duration delay, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  note_failure(error);
  const auto least = std::min<Clock::duration>(delay, downloading_ ? kDownloadRetryInUse : kRetryInUse);
  changed_.wait_for(lock, stop, least, [] { return false; });
  changed_.wait_for(lock, stop, delay - least, [this] { return woken_; });
}

void Vectorizer::rest(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  idle_ = !woken_;
  const auto woken = [this] { return woken_; };
  if (changed_.wait_for(lock, stop, kTidyDelay, woken) || stop.stop_requested()) return;
  lock.unlock();
  std::ignore = erase_unused();  // The store logs its own failures.
  lock.lock();
  changed_.wait(lock, stop, woken);
}

std::optional<Model> Vectorizer::usable_model() {
  const std::scoped_lock lock(mutex_);
  if (Clock::now() >= next_check_) {
    woken_ = true;
    changed_.notify_all();
  }
  return usable_;
}

void Vectorizer::suspend(const Error& error) {
  const std::scoped_lock lock(mutex_);
  usable_.reset();
  woken_ = true;
  note_failure(error);
}

void Vectorizer::note_failure(const Error& error) {
  // The message is not logged, since a service may quote the text that it refused.
  if (failure_.empty()) log(LogLevel::warning, "Embedding has failed and will be tried again. See `memoor status`.");
  failure_ = sentences_of(error);
  next_check_ = {};
  changed_.notify_all();
}

}  // namespace memoor::search
