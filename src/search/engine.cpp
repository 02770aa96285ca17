#include "search/engine.hpp"

#include <algorithm>
#include <condition_variable>
#include <ranges>
#include <thread>
#include <utility>

#include "search/rank/ranking.hpp"
#include "search/rank/remote_retriever.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/mutex.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

using namespace std::chrono_literals;

/// A question can be a whole pasted page. These bound the work that it causes.
constexpr size_t kMaxQuestionBytes = 8'000;
constexpr size_t kMaxNeighbourTerms = 40;

constexpr auto kRerankerLoadTimeout = 4s;
constexpr auto kFirstRerankRetry = 250ms;
constexpr auto kMaxRerankRetry = 60'000ms;

/// Owns the reranker. A background thread loads the model and retries after a failure. Any thread may call it.
class Reranking {
 public:
  explicit Reranking(std::unique_ptr<embedding::Reranker> reranker)
      : reranker_(std::move(reranker)),
        downloads_(reranker_->needs_download()),
        thread_([this](const std::stop_token& stop) { load(stop); }) {}

  /// Reorders the best hits, given the text of each. The list of scores stays the same, so `min_score` means the same
  /// as without a reranker. Waits briefly for a model that is loading from disk, and does nothing if it is not ready.
  void reorder(std::string_view question, std::span<const std::string> texts, std::span<Hit> hits) {
    const size_t count = std::min(hits.size(), kRerankDepth);
    if (count < 2 || question.empty()) return;
    Lock lock(mutex_);
    changed_.wait_until(lock, started_ + kRerankerLoadTimeout,
                        [this]() REQUIRES(mutex_) { return loaded_ || downloads_ || !failure_.empty(); });
    if (!loaded_) return;
    lock.unlock();
    const auto log_odds = reranker_->score(question, texts.first(count));
    lock.lock();
    if (!log_odds) return record_failure(log_odds.error());
    failure_.clear();

    std::vector<std::pair<double, Hit>> rescored(count);
    for (size_t at = 0; at < count; ++at)
      rescored[at] = {points_of(hits[at].score) + kRerankerPoints * (*log_odds)[at], hits[at]};
    std::ranges::stable_sort(rescored, std::greater(), &std::pair<double, Hit>::first);
    for (size_t at = 0; at < count; ++at) {
      rescored[at].second.score = hits[at].score;
      hits[at] = rescored[at].second;
    }
  }

  /// Lowers a fresh state while the reranker is loading or failing.
  Health adjust_health(Health health) const {
    const Lock lock(mutex_);
    if (health.state != IndexState::fresh) return health;
    if (!failure_.empty()) {
      return {IndexState::degraded, 0, fmt("Search goes without the reranker, and Memoor keeps trying. {}", failure_)};
    }
    if (loaded_) return health;
    return {IndexState::stale, 0,
            fmt("The reranker is {}. Search goes without it.", downloads_ ? "downloading" : "loading")};
  }

 private:
  void load(const std::stop_token& stop) {
    for (auto retry = kFirstRerankRetry; !stop.stop_requested(); retry = std::min(2 * retry, kMaxRerankRetry)) {
      const Result<> done = reranker_->load(stop);
      Lock lock(mutex_);
      changed_.notify_all();
      if (done) {
        loaded_ = true;
        failure_.clear();
        return;
      }
      if (!stop.stop_requested()) record_failure(done.error());
      changed_.wait_for(lock, stop, retry, [] { return false; });
    }
  }

  void record_failure(const Error& error) REQUIRES(mutex_) {
    if (failure_.empty())
      log(LogLevel::warning, "The reranker has failed and will be tried again. See `memoor status`.");
    failure_ = message_with_hint(error);
  }

  const std::unique_ptr<embedding::Reranker> reranker_;
  const bool downloads_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();

  mutable Mutex mutex_;
  std::condition_variable_any changed_;
  bool loaded_ GUARDED_BY(mutex_) = false;
  std::string failure_ GUARDED_BY(mutex_);
  std::jthread thread_;
};

class HybridEngine final : public Engine {
 public:
  explicit HybridEngine(std::unique_ptr<embedding::Reranker> reranker) {
    if (reranker) reranking_.emplace(std::move(reranker));
  }

  Result<> start(const Path& folder, std::unique_ptr<embedding::Embedder> embedder, const postgres::Options& remote) {
    if (!remote.url.empty()) remote_ceiling_ = std::min(remote.privacy, Privacy::sensitive);
    texts_ = TRY(corpus_.write([&](Corpus& corpus) {
      corpus.remote_ceiling = remote_ceiling_;
      return TextStore::open(folder / "passages.db", corpus.passages);
    }));
    vectorizer_.emplace(std::move(embedder), folder / "vectors.db", corpus_, *texts_);
    if (remote.url.empty()) return {};
    remote_ = TRY(RemoteRetriever::open(remote, folder, {corpus_, *texts_, filters_, *vectorizer_}));
    return {};
  }

  std::vector<Identity> contents() const override {
    std::vector<Identity> identities;
    corpus_.read([&](const Corpus& corpus) {
      std::ranges::unique_copy(corpus.passages.all() | std::views::transform(&PassageInfo::identity),
                               std::back_inserter(identities));
    });
    std::ranges::sort(identities);
    return identities;
  }

  Result<> apply(std::span<const Key> removed, std::span<const Document> added) override {
    std::vector<Key> keys(removed.begin(), removed.end());
    std::ranges::sort(keys);
    const auto stored = TRY(texts_->apply(keys, added));
    corpus_.write([&](Corpus& corpus) {
      for (const uint32_t slot : corpus.passages.remove(keys)) corpus.vectors.release(slot);
      std::vector<PassageInfo> passages;
      for (size_t at = 0; at < added.size(); ++at) {
        const uint32_t partition = corpus.passages.intern(partition_of(added[at]));
        for (const PassageInfo& passage : stored[at]) passages.emplace_back(passage).partition = partition;
      }
      corpus.passages.add(std::move(passages));
    });
    vectorizer_->wake();
    return {};
  }

  Result<Results> search(const Query& query) override {
    const std::string text(trim(truncate(query.text, kMaxQuestionBytes)));
    const Instant today = query.filter.as_of.value_or(query.filter.now);
    const Question question = parse_question(text, std::chrono::floor<std::chrono::days>(today));
    vectorizer_->catch_up();
    RetrievalRequest request{question, query.filter, query.lowered_scopes};
    if (!text.empty()) request.vector = vectorizer_->embed_question(text);
    const auto remote = remote_ ? TRY(remote_->find(request)) : nullptr;

    Results results;
    std::vector<std::string> texts;
    TRY(corpus_.read([&](const Corpus& corpus) -> Result<> {
      const auto admitted = filters_.get(corpus, query.filter);
      const Signals signals =
          remote ? remote->signals(corpus, question) : TRY(local_signals(corpus, *admitted, request));
      const auto position_of = [&](uint32_t ordinal) { return admitted->positions[ordinal]; };
      results.health = index_health(corpus, admitted->without_vector | std::views::transform(position_of));
      const size_t limit = std::max(query.limit, reranking_ ? kRerankDepth : 0);
      std::vector<Ranked> ranking = rank(signals, query, limit);
      if (!query.min_score && ranking.size() < limit) ranking.append_range(TRY(corrections(signals, ranking, *texts_)));
      for (const auto& [index, score] : ranking) {
        auto passage = TRY(texts_->passage(signals.candidates[index].id));
        if (!passage) continue;
        results.hits.push_back({signals.candidates[index].identity.key, score, signals.cosines[index], passage->begin,
                                passage->end, signals.keywords[index].coverage, signals.date_matches[index]});
        texts.push_back(std::move(passage->text));
      }
      return {};
    }));
    if (reranking_) {
      reranking_->reorder(text, texts, results.hits);
      results.health = reranking_->adjust_health(std::move(results.health));
    }
    results.hits.resize(std::min(results.hits.size(), query.limit));
    return results;
  }

  Result<std::vector<Neighbour>> neighbours(const Record& record, const Filter& filter, size_t limit, By by) override {
    const std::string text = split_passages(record).front().text;
    const std::vector<QueryTerm> terms = query_terms(text);
    const Question question{.terms = limit_terms(terms, kMaxNeighbourTerms)};
    RetrievalRequest request{question, filter};
    if (by == By::words_and_meaning) {
      vectorizer_->catch_up();
      request.vector = vectorizer_->embed_passage(text, record.privacy);
    }
    // The terms and vector of a record above the database's ceiling must not reach the database, even in a query.
    const auto remote = request.vector && record.privacy <= remote_ceiling_ ? TRY(remote_->find(request)) : nullptr;

    return corpus_.read([&](const Corpus& corpus) -> Result<std::vector<Neighbour>> {
      const Signals signals = remote ? remote->signals(corpus, question)
                                     : TRY(local_signals(corpus, *filters_.get(corpus, filter), request));
      std::vector<Neighbour> found;
      for (const auto& [index, score] : nearest(signals, limit)) {
        const PassageInfo& info = signals.candidates[index];
        const auto passage = TRY(texts_->passage(info.id));
        if (passage)
          found.push_back({info.identity.key, signals.cosines[index], overlap(terms, query_terms(passage->text))});
      }
      return found;
    });
  }

  std::vector<ClosePair> close_pairs(std::span<const std::vector<Key>> groups, float min_similarity,
                                     const std::stop_token& stop) override {
    vectorizer_->catch_up();
    std::vector<std::pair<Key, Hash>> texts;
    const Calibration model = corpus_.read([&](const Corpus& corpus) {
      for (const PassageInfo& passage : corpus.passages.all()) {
        if (passage.is_embedded) texts.emplace_back(passage.identity.key, passage.text_hash);
      }
      return corpus.calibration;
    });
    std::ranges::sort(texts);
    const auto vector_of = [&](Key key) {
      const auto passages = std::ranges::equal_range(texts, key, {}, &std::pair<Key, Hash>::first);
      // Unlike the table in memory, the store also has the vectors that are searched in PostgreSQL.
      auto codes = passages.size() == 1 ? vectorizer_->stored(model.key, passages[0].second) : std::nullopt;
      return std::move(codes).value_or(QuantizedVector());
    };
    std::vector<ClosePair> pairs;
    for (const auto& keys : groups)
      pairs.append_range(find_close_pairs(keys, vector_of, model.centre, min_similarity, stop));
    return pairs;
  }

  Result<> erase_removed() override {
    TRY(texts_->erase_removed());
    TRY(vectorizer_->erase_unused());
    return remote_ ? remote_->erase_removed() : Result<>();
  }

  std::set<std::string> scopes(const Filter& filter) const override {
    return corpus_.read([&](const Corpus& corpus) {
      const auto admitted = filters_.get(corpus, filter);
      std::set<std::string> names;
      for (const auto& [partition, is_used] :
           std::views::zip(corpus.passages.partitions(), admitted->used_partitions)) {
        if (is_used) names.insert(partition.scope);
      }
      return names;
    });
  }

  Health health(const PartitionPredicate& counts) const override {
    const Health state = corpus_.read([&](const Corpus& corpus) {
      std::vector<bool> counted;
      for (const auto& [user_id, scope, domain, audience, privacy] : corpus.passages.partitions()) {
        // Proposals are never counted, because `counts` cannot tell who may know of them.
        counted.push_back(audience.empty() && counts(user_id, scope, domain, privacy));
      }
      std::vector<Position> positions;
      for (Position at = 0; const PassageInfo& passage : corpus.passages.all()) {
        if (passage.slot == kNoVector && counted[passage.partition]) positions.push_back(at);
        ++at;
      }
      return index_health(corpus, positions);
    });
    return reranking_ ? reranking_->adjust_health(state) : state;
  }

 private:
  Result<Signals> local_signals(const Corpus& corpus, const FilteredPassages& admitted,
                                const RetrievalRequest& request) {
    Retrieved retrieved = TRY(retrieve(corpus, admitted, *texts_, request));
    return Signals{std::move(retrieved), request.question, corpus.passages.partitions(), corpus.calibration,
                   corpus.vectors};
  }

  /// Takes the positions of the passages that have no vector in memory, with each document's passages adjacent. It
  /// counts the documents that wait for a vector as pending.
  template <class Positions>
  Health index_health(const Corpus& corpus, const Positions& positions) const {
    size_t pending = 0;
    std::optional<Key> previous;
    for (const Position at : positions) {
      const PassageInfo& passage = corpus.passages[at];
      if (!vectorizer_->awaits_vector(corpus, passage)) continue;
      if (std::exchange(previous, passage.identity.key) != passage.identity.key) ++pending;
    }
    return remote_ ? remote_->adjust_health(corpus, vectorizer_->health(pending)) : vectorizer_->health(pending);
  }

  std::optional<Reranking> reranking_;
  std::optional<Privacy> remote_ceiling_;
  SharedCorpus corpus_;
  std::unique_ptr<TextStore> texts_;
  mutable FilterCache filters_;
  std::optional<Vectorizer> vectorizer_;
  std::unique_ptr<RemoteRetriever> remote_;
};

}  // namespace

Result<std::unique_ptr<Engine>> Engine::open(const Path& folder, const postgres::Options& remote,
                                             std::unique_ptr<embedding::Embedder> embedder,
                                             std::unique_ptr<embedding::Reranker> reranker) {
  auto engine = std::make_unique<HybridEngine>(std::move(reranker));
  TRY(engine->start(folder, std::move(embedder), remote));
  return engine;
}

}  // namespace memoor::search
