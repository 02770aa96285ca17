#include "search/index/vectorizer.hpp"

#include <algorithm>
#include <ranges>

#include "platform/this_process.hpp"
#include "sqlite/database.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

constexpr int kVersion = 1;
constexpr const char* kSchema = "CREATE TABLE vectors(text, model, codes, UNIQUE(text, model))";

std::span<const int8_t> codes_in(std::string_view blob) {
  return {reinterpret_cast<const int8_t*>(blob.data()), blob.size()};
}

using namespace std::chrono_literals;
using embedding::Urgency;

constexpr size_t kMaxBatch = 64;
/// After this many batches in a row, there is enough freed memory to be worth returning to the system.
constexpr size_t kBulkLoadBatches = 8;
/// A search waits for a backlog of up to this many passages, unless nothing was embedded for `kCatchUpTimeout`.
constexpr size_t kSmallBacklog = 256;
constexpr auto kCatchUpTimeout = 4s;
constexpr auto kFirstRetry = 100ms;
constexpr auto kMaxRetry = 60'000ms;
/// The longest delays while someone is searching or writing.
constexpr auto kRetryInUse = 2s;
constexpr auto kDownloadRetryInUse = 15s;
/// How often to check that the model has not changed, while the embedder is in use.
constexpr auto kCheckInterval = 30s;
/// Vectors of removed text are kept this long, for an undo or a rebuild that brings the text back.
constexpr auto kEraseDelay = 10min;

void attach_vector(Corpus& corpus, PassageId id, std::span<const int8_t> codes) {
  const std::optional<Position> position = corpus.passages.find(id);
  if (!position || codes.size() != corpus.vectors.dimensions()) return;
  if (corpus.is_remote(corpus.passages[*position])) {
    corpus.passages.set_embedded(*position);
  } else {
    corpus.passages.set_slot(*position, corpus.vectors.add(codes));
  }
}

}  // namespace

/// Vectors on disk, by model and text hash. Any thread may call it. It is only a cache, so a failure counts as a miss,
/// and a damaged file is replaced.
class VectorStore {
 public:
  explicit VectorStore(Path path) : path_(std::move(path)) {}

  std::optional<QuantizedVector> find(Hash model, Hash text) {
    std::optional<QuantizedVector> found;
    std::ignore = use([&](sql::Database& database) {
      return database.each("SELECT codes FROM vectors WHERE text = ? AND model = ?", {text, model},
                           [&](const sql::Row& row) { found.emplace(std::from_range, codes_in(row.view(0))); });
    });
    return found;
  }

  void each(Hash model, const std::function<void(Hash text, std::span<const int8_t>)>& visit) {
    std::ignore = use([&](sql::Database& database) {
      return database.each("SELECT text, codes FROM vectors NOT INDEXED WHERE model = ?", {model},
                           [&](const sql::Row& row) { visit(row.integer(0), codes_in(row.view(1))); });
    });
  }

  void save(Hash model, std::span<const Hash> texts, std::span<const QuantizedVector> vectors) {
    std::ignore = use([&](sql::Database& database) {
      return database.transact([&]() -> Result<> {
        for (size_t at = 0; at < texts.size(); ++at) {
          const sql::Blob codes{{reinterpret_cast<const char*>(vectors[at].data()), vectors[at].size()}};
          TRY(database.run("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", {texts[at], model, codes}));
        }
        return {};
      });
    });
  }

  /// Erases the vectors of all other texts, for every model. `texts` is sorted.
  Result<> keep_only(std::span<const Hash> texts) {
    return use([&](sql::Database& database) -> Result<> {
      std::vector<Hash> unused;
      TRY(database.each("SELECT text FROM vectors", {}, [&](const sql::Row& row) {
        if (!std::ranges::binary_search(texts, row.integer(0))) unused.push_back(row.integer(0));
      }));
      TRY(database.transact([&]() -> Result<> {
        for (const Hash text : unused) TRY(database.run("DELETE FROM vectors WHERE text = ?", {text}));
        return {};
      }));
      return sql::truncate_wal(database);
    });
  }

 private:
  Result<> use(const std::function<Result<>(sql::Database&)>& work) {
    const Lock lock(mutex_);
    if (!database_) {
      database_ = TRY(sql::Database::open_disposable(path_, kVersion, kSchema));
      TRY(database_->script("PRAGMA secure_delete = ON; PRAGMA cache_size = -500"));
    }
    const Result<> done = work(*database_);
    if (done) return done;
    log(LogLevel::warning, done.error().message);
    // Delete the file only if it is damaged. A full disk leaves it intact, and it may hold hours of embedding work.
    if (database_->integer("SELECT count(*) FROM pragma_quick_check WHERE quick_check != 'ok'") != 0) {
      database_.reset();
      std::error_code ignored;
      std::filesystem::remove(path_, ignored);
    }
    return done;
  }

  const Path path_;
  Mutex mutex_;
  std::optional<sql::Database> database_ GUARDED_BY(mutex_);
};

Vectorizer::Vectorizer(std::shared_ptr<embedding::Embedder> embedder, const Path& store, SharedCorpus& corpus,
                       TextStore& texts, const Models& models, std::function<void()> on_pause)
    : embedder_(std::move(embedder)),
      ceiling_(embedder_ ? embedder_->ceiling() : Privacy::open),
      corpus_(corpus),
      texts_(texts),
      models_(models),
      on_pause_(std::move(on_pause)),
      store_(std::make_unique<VectorStore>(store)),
      downloading_(embedder_ && embedder_->needs_download()),
      batch_size_(kMaxBatch) {
  if (embedder_) thread_ = std::jthread([this] { run(stop_.get_token()); });
}

Vectorizer::~Vectorizer() { stop_.request_stop(); }

void Vectorizer::wake() {
  const Lock lock(mutex_);
  if (std::exchange(idle_, false)) last_progress_ = Clock::now();
  ++changes_;
  woken_ = true;
  changed_.notify_all();
}

bool Vectorizer::catch_up() {
  if (!embedder_) return true;
  Lock lock(mutex_);
  const uint64_t wanted = changes_;
  changed_.wait_until(lock, last_progress_ + kCatchUpTimeout, [&]() REQUIRES(mutex_) {
    return changes_embedded_ >= wanted || downloading_ || !failure_.empty() || backlog_ > kSmallBacklog;
  });
  return changes_embedded_ >= wanted || downloading_ || !failure_.empty();
}

bool Vectorizer::is_stalled() const {
  const Lock lock(mutex_);
  return downloading_ || !failure_.empty();
}

bool Vectorizer::is_busy() const {
  const Lock lock(mutex_);
  return embedder_ && !downloading_ && failure_.empty() && (!ready_model_ || is_in_bulk_ || backlog_ > kMaxBatch);
}

std::optional<ModelVector> Vectorizer::embed_question(const std::string& text) {
  const std::optional<Calibration> model = ready_model();
  if (!model) return std::nullopt;
  auto vectors = embed(*model, {&text, 1}, Urgency::interactive);
  if (vectors) return ModelVector{model->key, std::move(vectors->front()), model->is_fitted};
  suspend(vectors.error());
  return std::nullopt;
}

std::optional<ModelVector> Vectorizer::embed_passage(const std::string& text, Privacy privacy) {
  const bool may_try = privacy <= ceiling_ && !refused_.contains(hash_of(text));
  const std::optional<Calibration> model = may_try ? ready_model() : std::nullopt;
  if (!model) return std::nullopt;
  const auto vectors = find_or_embed(*model, {&text, 1}, Urgency::interactive);
  if (vectors) return ModelVector{model->key, dequantize(vectors->front())};
  suspend(vectors.error());
  return std::nullopt;
}

std::optional<QuantizedVector> Vectorizer::stored(Hash model, Hash text) { return store_->find(model, text); }

bool Vectorizer::lacks_vector(const Corpus& corpus, const PassageInfo& passage) const {
  return !passage.is_embedded && embedder_ && corpus.passages.privacy_of(passage) <= ceiling_;
}

bool Vectorizer::awaits_vector(const Corpus& corpus, const PassageInfo& passage) const {
  return lacks_vector(corpus, passage) && !refused_.contains(passage.text_hash);
}

bool Vectorizer::is_refused(const Corpus& corpus, const PassageInfo& passage) const {
  return lacks_vector(corpus, passage) && refused_.contains(passage.text_hash);
}

Health Vectorizer::health(size_t pending, std::vector<Key> refused) const {
  const auto keywords_only = [pending](IndexState state, const Message& cause) {
    return Health{state, pending, msg("index.keywords_only", "{} Search goes by keywords alone.", cause)};
  };
  if (!embedder_) return keywords_only(IndexState::degraded, msg("index.no_model", "No embedding model is set."));
  const Lock lock(mutex_);
  if (!failure_.empty()) {
    woken_ = true;
    changed_.notify_all();
    return {IndexState::degraded, pending,
            msg("index.keeps_trying", "{} Keyword search still works, and Memoor keeps trying.", failure_)};
  }
  if (!ready_model_) {
    return keywords_only(IndexState::stale, downloading_
                                                ? msg("index.model_downloading", "The embedding model is downloading.")
                                                : msg("index.model_loading", "The embedding model is loading."));
  }
  if (pending == 0) return {.state = IndexState::fresh};
  if (pending == refused.size()) {
    return {
        IndexState::degraded, pending,
        msg("index.text_refused",
            "{} That is only for the text of some records, which keywords still find. Memoor tries them again, less "
            "and less often.",
            refused_.cause()),
        std::move(refused)};
  }
  return {IndexState::stale, pending,
          msg("index.embedding", "Some records can only be found by keywords until they are embedded.")};
}

Result<> Vectorizer::erase_unused() {
  auto texts = std::ranges::to<std::vector>(reference_sentences() | std::views::transform(hash_of));
  corpus_.read([&](const Corpus& corpus) {
    texts.append_range(corpus.passages.all() | std::views::transform(&PassageInfo::text_hash));
  });
  std::ranges::sort(texts);
  return store_->keep_only(texts);
}

void Vectorizer::run(const std::stop_token& stop) {
  auto retry = kFirstRetry;
  size_t batches = 0;
  while (!stop.stop_requested()) {
    const Result<bool> worked = check_model().and_then([this] { return embed_next_batch(); });
    if (worked && *worked) {
      retry = kFirstRetry;
      ++batches;
    } else if (worked) {
      retry = kFirstRetry;
      if (std::exchange(batches, 0) >= kBulkLoadBatches) return_free_memory();
      wait_for_work(stop);
    } else if (!stop.stop_requested()) {
      back_off(worked.error(), retry, stop);
      retry = std::min(2 * retry, kMaxRetry);
    }
  }
}

Result<> Vectorizer::check_model() {
  {
    const Lock lock(mutex_);
    woken_ = false;
    if (ready_model_ && Clock::now() < next_check_) return {};
  }
  const Result<Calibration> model = embedder_->load(stop_.get_token()).and_then([this] { return measure_model(); });
  if (model && model->key != loaded_model_.key) switch_model(*model);
  const Lock lock(mutex_);
  ready_model_.reset();
  if (!model) return std::unexpected(model.error());
  ready_model_ = *model;
  downloading_ = false;
  next_check_ = Clock::now() + kCheckInterval;
  last_progress_ = Clock::now();
  if (!has_failed_batch_) failure_ = {};
  return {};
}

Result<Calibration> Vectorizer::measure_model() {
  // One sentence is always embedded, never read from the store. That shows that the embedder works, and it reveals a
  // change in the number of dimensions, which means another model even under the same name.
  const std::vector<std::string> sentences = reference_sentences();
  const auto sample = TRY(embedder_->embed(std::span(sentences).first(1), Urgency::background, stop_.get_token()));
  const size_t dimensions = sample.front().size();
  const Calibration blank{model_key(dimensions), std::vector<float>(dimensions)};
  Calibration model = calibrate(blank.key, TRY(find_or_embed(blank, sentences, Urgency::background)));
  model.is_fitted =
      embedder_->key().starts_with(fmt("{}@", models_.embedding_model())) && dimensions == models_.dimensions();
  return model;
}

void Vectorizer::switch_model(const Calibration& model) {
  loaded_model_ = model;
  refused_.keep_only({});
  using Waiting = std::pair<Hash, PassageId>;
  std::vector<Waiting> waiting;
  corpus_.write([&](Corpus& corpus) {
    corpus.calibration = model;
    corpus.vectors = VectorTable(model.centre);
    for (Position at = 0; const PassageInfo& passage : corpus.passages.all()) {
      corpus.passages.set_slot(at++, kNoVector);
      if (awaits_vector(corpus, passage)) waiting.emplace_back(passage.text_hash, passage.id);
    }
  });
  std::ranges::sort(waiting, {}, &Waiting::first);
  store_->each(model.key, [&](Hash text, std::span<const int8_t> codes) {
    for (const Waiting& passage : std::ranges::equal_range(waiting, text, {}, &Waiting::first)) {
      corpus_.write([&](Corpus& corpus) { attach_vector(corpus, passage.second, codes); });
    }
  });
}

Result<bool> Vectorizer::embed_next_batch() {
  Lock lock(mutex_);
  const uint64_t changes = changes_;
  lock.unlock();
  const std::vector<PassageId> batch = next_batch();
  const Result<> embedded = batch.empty() ? Result<>() : embed_batch(batch);
  const Result<> done = embedded ? embedded : blame_text(batch, embedded.error());
  lock.lock();
  if (embedded && batch.size() >= backlog_) changes_embedded_ = changes;
  is_in_bulk_ = batch.size() < backlog_;
  // Under the lock, so that a search which has waited for these vectors then waits for their links too.
  if (!is_in_bulk_ || !failure_.empty()) on_pause_();
  changed_.notify_all();
  has_failed_batch_ = !done;
  if (embedded) refusal_pause_ = {};
  if (batch.empty()) return false;
  batch_size_ = embedded ? std::min(2 * batch_size_, kMaxBatch) : 1;
  return done.transform([] { return true; });
}

Result<> Vectorizer::blame_text(std::span<const PassageId> batch, const Error& error) {
  const Result<Calibration> model = measure_model();
  if (!model || model->key != loaded_model_.key) return std::unexpected(error);
  if (batch.size() > 1) return {};
  const auto text = corpus_.read([&](const Corpus& corpus) {
    return corpus.passages.find(batch.front()).transform([&](Position at) { return corpus.passages[at].text_hash; });
  });
  if (text && refused_.add(*text, error.message)) {
    log(LogLevel::warning, "The text of a record could not be embedded. `memoor status` names the record.");
  }
  {
    const Lock lock(mutex_);
    if (ready_model_) failure_ = {};
  }
  interruptible_sleep(refusal_pause_, stop_.get_token());
  refusal_pause_ = std::clamp<std::chrono::milliseconds>(2 * refusal_pause_, kFirstRetry, kRetryInUse);
  return {};
}

std::vector<PassageId> Vectorizer::next_batch() {
  std::vector<PassageId> batch;
  size_t backlog = 0;
  std::set<Hash> refused;
  std::optional<PassageId> due;
  corpus_.read([&](const Corpus& corpus) {
    for (const PassageInfo& passage : corpus.passages.all() | std::views::reverse) {
      if (!lacks_vector(corpus, passage)) continue;
      if (refused_.contains(passage.text_hash)) {
        refused.insert(passage.text_hash);
        if (refused_.is_due(passage.text_hash)) due = passage.id;
        continue;
      }
      if (batch.size() < batch_size_) batch.push_back(passage.id);
      if (++backlog > kSmallBacklog && batch.size() == batch_size_) break;
    }
  });
  if (batch.empty()) refused_.keep_only(refused);
  if (batch.empty() && due) batch.push_back(*due);
  const Lock lock(mutex_);
  backlog_ = backlog;
  if (ready_model_ && batch.empty()) failure_ = {};
  changed_.notify_all();
  return batch;
}

Result<> Vectorizer::embed_batch(std::span<const PassageId> batch) {
  std::vector<PassageId> ids;
  std::vector<std::string> texts;
  for (const PassageId id : batch) {
    std::optional<Passage> passage = TRY(texts_.passage(id));
    if (!passage) continue;
    ids.push_back(id);
    texts.push_back(std::move(passage->text));
  }
  const std::vector<QuantizedVector> vectors = TRY(find_or_embed(loaded_model_, texts, Urgency::background));
  corpus_.write([&](Corpus& corpus) {
    for (size_t at = 0; at < ids.size(); ++at) attach_vector(corpus, ids[at], vectors[at]);
  });
  const Lock lock(mutex_);
  last_progress_ = Clock::now();
  if (ready_model_) failure_ = {};
  return {};
}

Result<std::vector<embedding::Vector>> Vectorizer::embed(const Calibration& model, std::span<const std::string> texts,
                                                         Urgency urgency) {
  auto vectors = TRY(embedder_->embed(texts, urgency, stop_.get_token()));
  const auto fits = [&](const embedding::Vector& vector) { return vector.size() == model.centre.size(); };
  if (!std::ranges::all_of(vectors, fits) || model_key(model.centre.size()) != model.key) {
    return fail(Code::upstream_failed, msg("model.changed", "The embedding model has changed."));
  }
  return vectors;
}

Hash Vectorizer::model_key(size_t dimensions) const { return hash_of(fmt("{} {}", embedder_->key(), dimensions)); }

Result<std::vector<QuantizedVector>> Vectorizer::find_or_embed(const Calibration& model,
                                                               std::span<const std::string> texts, Urgency urgency) {
  std::map<Hash, QuantizedVector> known;
  std::vector<Hash> hashes;
  std::vector<Hash> new_hashes;
  std::vector<std::string> new_texts;
  for (const std::string& text : texts) {
    const auto [slot, is_first] = known.try_emplace(hashes.emplace_back(hash_of(text)));
    if (!is_first) continue;
    slot->second = store_->find(model.key, slot->first).value_or(QuantizedVector());
    if (slot->second.size() == model.centre.size()) continue;
    new_hashes.push_back(slot->first);
    new_texts.push_back(text);
  }
  if (!new_texts.empty()) {
    const auto embedded = TRY(embed(model, new_texts, urgency));
    auto made = std::ranges::to<std::vector>(embedded | std::views::transform(quantize));
    store_->save(model.key, new_hashes, made);
    for (size_t at = 0; at < made.size(); ++at) known[new_hashes[at]] = std::move(made[at]);
  }
  return std::ranges::to<std::vector>(hashes | std::views::transform([&](Hash hash) { return known[hash]; }));
}

void Vectorizer::back_off(const Error& error, Clock::duration delay, const std::stop_token& stop) {
  Lock lock(mutex_);
  record_failure(error);
  on_pause_();
  const auto min_delay = std::min<Clock::duration>(delay, downloading_ ? kDownloadRetryInUse : kRetryInUse);
  changed_.wait_for(lock, stop, min_delay, [] { return false; });
  changed_.wait_for(lock, stop, delay - min_delay, [this]() REQUIRES(mutex_) { return woken_; });
}

void Vectorizer::wait_for_work(const std::stop_token& stop) {
  Lock lock(mutex_);
  idle_ = !woken_;
  const auto woken = [this]() REQUIRES(mutex_) { return woken_; };
  const auto retry_at = refused_.next_retry();
  if (!retry_at || *retry_at > Clock::now() + kEraseDelay) {
    if (changed_.wait_for(lock, stop, kEraseDelay, woken) || stop.stop_requested()) return;
    lock.unlock();
    std::ignore = erase_unused();  // The store logs its own failures.
    lock.lock();
  }
  if (retry_at) {
    changed_.wait_until(lock, stop, *retry_at, woken);
  } else {
    changed_.wait(lock, stop, woken);
  }
}

std::optional<Calibration> Vectorizer::ready_model() {
  const Lock lock(mutex_);
  if (Clock::now() >= next_check_) {
    woken_ = true;
    changed_.notify_all();
  }
  return ready_model_;
}

void Vectorizer::suspend(const Error& error) {
  const Lock lock(mutex_);
  ready_model_.reset();
  woken_ = true;
  record_failure(error);
}

void Vectorizer::record_failure(const Error& error) {
  // The message is not logged, since a service may quote the text that it refused.
  if (failure_.empty()) log(LogLevel::warning, "Embedding has failed and will be tried again. See `memoor status`.");
  failure_ = message_with_hint(error);
  next_check_ = {};
  changed_.notify_all();
}

}  // namespace memoor::search
