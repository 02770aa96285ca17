#pragma once

#include <condition_variable>
#include <thread>

#include "embedding/embedder.hpp"
#include "search/index/corpus.hpp"
#include "search/index/refused_texts.hpp"
#include "search/index/text_store.hpp"

namespace memoor::search {

class VectorStore;

/// A text's vector, which may only be compared with vectors of the same model.
struct ModelVector {
  Hash model = 0;
  embedding::Vector vector;
  /// See `Calibration::is_fitted`.
  bool is_fitted = false;
};

/// Runs the embedder. A background thread loads the model, embeds every passage that lacks a vector, and retries after
/// a failure. Any thread may call it. Only `awaits_vector`, `is_refused` and `health` may be called with the corpus
/// locked.
class Vectorizer {
 public:
  /// The embedder may be null. `on_pause` is called when the thread has embedded all that it can for now. It must
  /// not call back.
  Vectorizer(std::shared_ptr<embedding::Embedder> embedder, const Path& store, SharedCorpus& corpus, TextStore& texts,
             const Models& models, std::function<void()> on_pause);
  ~Vectorizer();

  /// Call it after passages were added or removed.
  void wake();

  /// Waits briefly for a model that is loading from disk, and for a small backlog. Gives false if more is to come.
  bool catch_up();
  /// Whether the model is downloading or failing, so that no vector is to be expected soon.
  bool is_stalled() const;
  /// Whether the model is loading, or is working through more than one batch.
  bool is_busy() const;

  /// False if text of this level must be kept from the embedder.
  bool may_be_sent(Privacy privacy) const { return !embedder_ || privacy <= ceiling_; }

  /// Nothing if the embedder is off, not ready or failing.
  std::optional<ModelVector> embed_question(const std::string& text);
  /// The same for a passage, whose vector is also stored. Nothing if `privacy` is above the embedder's ceiling.
  std::optional<ModelVector> embed_passage(const std::string& text, Privacy privacy);

  std::optional<QuantizedVector> stored(Hash model, Hash text);

  /// Whether a passage has no vector yet and can expect one.
  bool awaits_vector(const Corpus& corpus, const PassageInfo& passage) const;
  /// Whether it has none because the embedder fails on its text, and not on others.
  bool is_refused(const Corpus& corpus, const PassageInfo& passage) const;
  /// The state of an index with that many documents waiting. After a failure, asking brings the next try forward as a
  /// search does, so that the failure is not shown long after its cause has gone.
  Health health(size_t pending, std::vector<Key> refused) const;

  /// Erases the stored vectors of text that is no longer in the corpus.
  Result<> erase_unused();

 private:
  using Clock = std::chrono::steady_clock;

  bool lacks_vector(const Corpus& corpus, const PassageInfo& passage) const;
  void run(const std::stop_token& stop);
  /// Loads the model. From time to time, it also checks that a loaded model has not changed.
  Result<> check_model();
  Result<Calibration> measure_model();
  Hash model_key(size_t dimensions) const;
  /// Drops the vectors in memory, and loads the stored vectors of this model.
  void switch_model(const Calibration& model);

  /// Embeds some of the passages that lack a vector, newest first. Gives whether there may be more.
  Result<bool> embed_next_batch();
  /// A refused text comes alone, when its wait is over and nothing else is to be done.
  std::vector<PassageId> next_batch();
  /// After a batch has failed: gives the error back if the embedder fails on any text. Otherwise the batch holds a text
  /// that it refuses, which is set aside once it has failed alone.
  Result<> blame_text(std::span<const PassageId> batch, const Error& error);
  Result<> embed_batch(std::span<const PassageId> batch);
  /// Sleeps after a failure. A write or a search cuts a long delay short.
  void back_off(const Error& error, Clock::duration delay, const std::stop_token& stop);
  void wait_for_work(const std::stop_token& stop);

  /// Fails if the vectors are not this model's.
  Result<std::vector<embedding::Vector>> embed(const Calibration& model, std::span<const std::string> texts,
                                               embedding::Urgency urgency);
  Result<std::vector<QuantizedVector>> find_or_embed(const Calibration& model, std::span<const std::string> texts,
                                                     embedding::Urgency urgency);

  std::optional<Calibration> ready_model();
  /// Stops searches from using the embedder until the background thread has seen it work again.
  void suspend(const Error& error);
  void record_failure(const Error& error) REQUIRES(mutex_);

  const std::shared_ptr<embedding::Embedder> embedder_;
  const Privacy ceiling_;
  SharedCorpus& corpus_;
  TextStore& texts_;
  const Models& models_;
  const std::function<void()> on_pause_;
  const std::unique_ptr<VectorStore> store_;
  RefusedTexts refused_;

  mutable Mutex mutex_;
  mutable std::condition_variable_any changed_;
  std::optional<Calibration> ready_model_ GUARDED_BY(mutex_);
  Message failure_ GUARDED_BY(mutex_);
  bool downloading_ GUARDED_BY(mutex_) = false;
  mutable bool woken_ GUARDED_BY(mutex_) = true;
  bool is_in_bulk_ GUARDED_BY(mutex_) = false;
  bool idle_ GUARDED_BY(mutex_) = false;
  /// Changes to the corpus are counted, so that a search waits for earlier changes and not for later ones.
  uint64_t changes_ GUARDED_BY(mutex_) = 1;
  uint64_t changes_embedded_ GUARDED_BY(mutex_) = 0;
  size_t backlog_ GUARDED_BY(mutex_) = 0;
  Clock::time_point last_progress_ GUARDED_BY(mutex_) = Clock::now();
  Clock::time_point next_check_ GUARDED_BY(mutex_);

  // Only the background thread uses these. `loaded_model_` is its copy of the corpus's calibration. After a failure it
  // continues with small batches, to find a text that is refused.
  Calibration loaded_model_;
  size_t batch_size_;
  bool has_failed_batch_ = false;
  /// Grows while one text after another is refused.
  std::chrono::milliseconds refusal_pause_{};

  std::stop_source stop_;
  std::jthread thread_;
};

}  // namespace memoor::search
