#include "search/engine.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "search/links/linker.hpp"
#include "search/rank/ranking.hpp"
#include "search/rank/remote_retriever.hpp"
#include "search/rank/reranking.hpp"
#include "support/parallel.hpp"

namespace memoor::search {
namespace {

constexpr size_t kMaxNeighbourTerms = 40;

class HybridEngine final : public Engine {
 public:
  HybridEngine(std::unique_ptr<embedding::Reranker> reranker, const Models& models) : models_(models) {
    if (reranker) reranking_.emplace(std::move(reranker));
  }
  /// The linker and the vectorizer call each other, so the linker's thread ends first.
  ~HybridEngine() override {
    if (linker_) linker_->stop();
  }

  Result<> start(const Path& folder, std::shared_ptr<embedding::Embedder> embedder, const postgres::Options& remote) {
    if (!remote.url.empty()) remote_ceiling_ = std::min(remote.privacy, Privacy::sensitive);
    texts_ = TRY(corpus_.write([&](Corpus& corpus) {
      corpus.remote_ceiling = remote_ceiling_;
      return TextStore::open(folder / "passages.db", models_, corpus.passages);
    }));
    linker_ = std::make_unique<Linker>(corpus_, *texts_, filters_, models_,
                                       std::bind_front(&HybridEngine::with_signals, this));
    vectorizer_.emplace(std::move(embedder), folder / "vectors.db", corpus_, *texts_, models_,
                        [this] { linker_->wake(); });
    if (!remote.url.empty()) {
      remote_ = TRY(RemoteRetriever::open(remote, folder, {corpus_, *texts_, filters_, *vectorizer_}));
    }
    linker_->start(*vectorizer_);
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
    linker_->wake();
    return {};
  }

  Result<Results> search(const Query& query) override {
    const Instant today = query.filter.as_of.value_or(query.filter.now);
    const size_t limit = std::max(query.limit, reranking_ ? kRerankDepth : 0);
    catch_up();
    Ranking ranking(query, models_, *texts_);
    // The context holds a model's answer, which can quote any record that the filter admits.
    const bool may_embed_context = vectorizer_->may_be_sent(query.filter.ceiling);
    const std::vector<MessagePart> parts =
        split_message(query.text, may_embed_context ? query.context : "", query.is_hurried);
    std::vector<std::optional<ModelVector>> vectors;
    std::vector<Question> questions;
    in_parallel([&] { vectors = embed_parts(parts); },
                [&] {
                  for (const MessagePart& part : parts) {
                    prefetch_postings(questions.emplace_back(parse_question(part.text, local_day(today))),
                                      query.filter);
                  }
                });
    Results results;
    AskedPart asked{query};
    bool has_log_odds = true;
    for (const MessagePart& part : parts) {
      Question& question = questions[&part - parts.data()];
      RetrievalRequest request{question, query.filter, query.lowered_scopes};
      request.vector = std::move(vectors[&part - parts.data()]);
      if (query.is_for_person) request.min_candidates = limit;
      const bool is_fitted = request.vector && request.vector->is_fitted;
      const std::vector<std::string> terms = index_terms(part.text);
      const auto fitted_vector = is_fitted ? std::span<const float>(request.vector->vector) : std::span<const float>();
      question.kinds = models_.message_kinds(terms, fitted_vector);
      if (query.is_unasked && part.kind == MessagePart::Kind::whole) {
        results.keep_request = models_.keep_request(terms, fitted_vector);
      }
      asked.kind = part.kind;
      if (&part == parts.data()) asked.message_kinds = question.kinds;
      const Privacy privacy = part.kind == MessagePart::Kind::with_context ? query.filter.ceiling : Privacy::open;
      TRY(with_signals(request, privacy, [&](const Signals& signals) -> Result<> {
        has_log_odds &= !signals.query_vector.empty();
        ranking.add(judge(signals, models_, asked, limit));
        return {};
      }));
    }

    Ranking::Hits found = TRY(corpus_.read([&](const Corpus& corpus) {
      const auto admitted = filters_.get(corpus, query.filter);
      const auto position_of = [&](uint32_t ordinal) { return admitted->positions[ordinal]; };
      results.health =
          index_health(corpus, admitted->without_vector | std::views::transform(position_of), admitted->has_unlinked);
      return ranking.finish(corpus, *admitted, has_log_odds, limit);
    }));
    if (reranking_) {
      std::vector<std::string> texts;
      texts.reserve(found.passages.size());
      for (const PassageId id : found.passages) texts.push_back(TRY(texts_->passage(id)).value_or(Passage()).text);
      reranking_->reorder(query.text, texts, found.hits);
      results.health = reranking_->adjust_health(std::move(results.health));
    }
    results.hits = std::move(found.hits);
    results.links = std::move(found.links);
    keep_together(results, query.limit);
    return results;
  }

  std::vector<Classified> best_by_role(const Filter& filter, const std::function<float(const Roles&)>& score,
                                       float min_score, size_t limit) override {
    catch_up();
    std::vector<std::pair<float, Classified>> found;
    corpus_.read([&](const Corpus& corpus) {
      const auto admitted = filters_.get(corpus, filter);
      for (const auto& [ordinal, source_is_reference] : admitted->with_a_role) {
        const PassageInfo& passage = corpus.passages[admitted->positions[ordinal]];
        const float value = score(passage.reading.roles) - kReferenceSourcePenalty * source_is_reference;
        if (value < min_score || is_turn(corpus.passages, admitted->positions, ordinal)) continue;
        found.push_back({value, {passage.identity.key, passage.reading.roles}});
      }
    });
    std::ranges::sort(found, std::greater(), [](const auto& one) { return std::pair(one.first, one.second.key); });
    return {std::from_range, found | std::views::take(limit) | std::views::values};
  }

  Result<Roles> roles_of(Key key) override {
    const std::optional<PassageId> id = TRY(texts_->first_passage_of(key));
    return corpus_.read([&](const Corpus& corpus) {
      const std::optional<Position> position = id ? corpus.passages.find(*id) : std::nullopt;
      return position ? corpus.passages[*position].reading.roles : Roles();
    });
  }

  Result<std::vector<Link>> links_from(Key older) override { return links(older, kLikelyLink); }

  Result<std::shared_ptr<const std::vector<Link>>> all_links() override {
    catch_up();
    const uint64_t version = corpus_.read([](const Corpus& corpus) { return corpus.version; });
    const Lock lock(all_links_mutex_);
    if (!all_links_ || all_links_version_ != version) {
      std::vector<Link> found = TRY(links(std::nullopt, kNotableLink));
      std::ranges::stable_sort(found, std::greater(), &Link::newer);
      all_links_ = std::make_shared<const std::vector<Link>>(std::move(found));
      all_links_version_ = version;
    }
    return all_links_;
  }

  Result<std::vector<Neighbour>> neighbours(const Record& record, const Filter& filter, size_t limit, By by) override {
    const std::string text = split_passages(record).front().text;
    std::vector<QueryTerm> terms;
    Question question;
    RetrievalRequest request{question, filter};
    if (by == By::words_and_meaning) vectorizer_->catch_up();
    in_parallel(
        [&] {
          if (by == By::words_and_meaning) request.vector = vectorizer_->embed_passage(text, record.privacy);
        },
        [&] {
          terms = query_terms(text);
          question.terms = limit_terms(terms, kMaxNeighbourTerms);
          prefetch_postings(question, filter);
        });
    std::vector<Neighbour> found;
    std::vector<std::string> texts;
    TRY(with_signals(request, request.vector ? record.privacy : Privacy::no_upload,
                     [&](const Signals& signals) -> Result<> {
                       for (const size_t index : nearest(signals, limit)) {
                         const PassageInfo& info = signals.candidates[index];
                         if (auto passage = TRY(texts_->passage(info.id))) {
                           found.push_back({info.identity.key, signals.cosines[index], signals.centred_cosines[index]});
                           texts.push_back(std::move(passage->text));
                         }
                       }
                       return {};
                     }));
    parallel_for(found.size(), [&](size_t at) { found[at].overlap = overlap(terms, query_terms(texts[at])); });
    return found;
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
      bool has_unlinked = false;
      for (Position at = 0; const PassageInfo& passage : corpus.passages.all()) {
        has_unlinked |= corpus.awaits_links(passage) && counted[passage.partition];
        if (passage.slot == kNoVector && counted[passage.partition]) positions.push_back(at);
        ++at;
      }
      return index_health(corpus, positions, has_unlinked);
    });
    return reranking_ ? reranking_->adjust_health(state) : state;
  }

 private:
  /// Embedding is most of the time that a search takes, so several parts share the processors.
  std::vector<std::optional<ModelVector>> embed_parts(std::span<const MessagePart> parts) {
    std::vector<std::optional<ModelVector>> vectors(parts.size());
    parallel_for(parts.size(), [&](size_t at) {
      if (!parts[at].text.empty()) vectors[at] = vectorizer_->embed_question(parts[at].text);
    });
    return vectors;
  }

  /// The part of a search that needs no vector, for the time while the model runs. The search itself reports a failure.
  void prefetch_postings(const Question& question, const Filter& filter) {
    if (remote_) return;
    const PassageId last = corpus_.read([&](const Corpus& corpus) { return filters_.get(corpus, filter)->last_id(); });
    for (const QueryTerm& term : question.terms) std::ignore = texts_->prefetch(term.text, last);
  }

  void catch_up() {
    if (!vectorizer_->catch_up()) return;
    linker_->catch_up();
  }

  /// Calls `use` while the corpus is locked. `privacy` is that of the text that is searched for: the terms and vector
  /// of a record above the database's ceiling must not reach the database, even in a query.
  Result<> with_signals(const RetrievalRequest& request, Privacy privacy,
                        const std::function<Result<>(const Signals&)>& use) {
    const auto remote = remote_ && privacy <= remote_ceiling_ ? TRY(remote_->find(request)) : nullptr;
    return corpus_.read([&](const Corpus& corpus) -> Result<> {
      if (remote) return use(remote->signals(corpus, request.question));
      Retrieved retrieved = TRY(retrieve(corpus, *filters_.get(corpus, request.filter), *texts_, request));
      return use(
          {std::move(retrieved), request.question, corpus.passages.partitions(), corpus.calibration, corpus.vectors});
    });
  }

  Result<std::vector<Link>> links(std::optional<Key> older, float min_probability) {
    const std::vector<PassageLink> stored = TRY(texts_->links(older, min_probability));
    std::vector<Link> found;
    corpus_.read([&](const Corpus& corpus) {
      for (const PassageLink& one : stored) {
        const std::optional<Position> at = corpus.passages.find(one.older);
        if (!at || !corpus.passages[*at].has(whole_document)) continue;
        if (const std::optional<Link> link = resolve(corpus.passages, one)) found.push_back(*link);
      }
    });
    return found;
  }

  /// Takes the positions of the passages that have no vector in memory, with each document's passages adjacent. It
  /// counts the documents that wait for a vector as pending.
  template <class Positions>
  Health index_health(const Corpus& corpus, const Positions& positions, bool has_unlinked) const {
    size_t pending = 0;
    std::optional<Key> previous;
    std::vector<Key> refused;
    for (const Position at : positions) {
      const PassageInfo& passage = corpus.passages[at];
      const bool is_refused = vectorizer_->is_refused(corpus, passage);
      if (!is_refused && !vectorizer_->awaits_vector(corpus, passage)) continue;
      if (std::exchange(previous, passage.identity.key) == passage.identity.key) continue;
      ++pending;
      if (is_refused) refused.push_back(passage.identity.key);
    }
    Health health = vectorizer_->health(pending, std::move(refused));
    if (health.state == IndexState::fresh && has_unlinked) {
      health = {IndexState::stale, 0,
                msg("index.linking", "Some records are not yet linked to the older ones that they may outdate.")};
    }
    return remote_ ? remote_->adjust_health(corpus, std::move(health)) : health;
  }

  const Models& models_;
  std::optional<Reranking> reranking_;
  std::optional<Privacy> remote_ceiling_;
  SharedCorpus corpus_;
  std::unique_ptr<TextStore> texts_;
  mutable FilterCache filters_;
  Mutex all_links_mutex_;
  std::shared_ptr<const std::vector<Link>> all_links_ GUARDED_BY(all_links_mutex_);
  uint64_t all_links_version_ GUARDED_BY(all_links_mutex_) = 0;
  std::unique_ptr<Linker> linker_;
  std::optional<Vectorizer> vectorizer_;
  std::unique_ptr<RemoteRetriever> remote_;
};

}  // namespace

Result<std::unique_ptr<Engine>> Engine::open(const Path& folder, const postgres::Options& remote,
                                             std::shared_ptr<embedding::Embedder> embedder,
                                             std::unique_ptr<embedding::Reranker> reranker, const Models& models) {
  auto engine = std::make_unique<HybridEngine>(std::move(reranker), models);
  TRY(engine->start(folder, std::move(embedder), remote));
  return engine;
}

}  // namespace memoor::search
