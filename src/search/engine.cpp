#include "search/engine.hpp"

#include <algorithm>
#include <ranges>

#include "search/close_pairs.hpp"
#include "search/corrections.hpp"
#include "search/postgres/index.hpp"
#include "search/ranking.hpp"
#include "search/reranking.hpp"
#include "search/sieve.hpp"
#include "search/vectorizer.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

/// A question can be a whole pasted page. These bound the work that it causes.
constexpr size_t kQuestionBytes = 8'000;
constexpr size_t kNeighbourTerms = 40;

class LocalEngine final : public Engine {
 public:
  explicit LocalEngine(std::unique_ptr<embedding::Reranker> reranker) {
    if (reranker) reranking_.emplace(std::move(reranker));
  }

  Result<> start(const Path& folder, std::unique_ptr<embedding::Embedder> embedder, const postgres::Options& remote) {
    if (!remote.url.empty()) corpus_.remote_ceiling = std::min(remote.privacy, Privacy::sensitive);
    texts_ = TRY(TextStore::open(folder / "passages.db", corpus_.catalog));
    postings_.emplace(*texts_);
    vectorizer_.emplace(std::move(embedder), folder / "vectors.db", corpus_, *texts_);
    if (remote.url.empty()) return {};
    remote_ = TRY(postgres::Index::open(remote, folder, {corpus_, *texts_, *postings_, admissions_, *vectorizer_}));
    return {};
  }

  std::vector<Identity> contents() const override {
    const auto lock = corpus_.read();
    std::vector<Identity> identities;
    std::ranges::unique_copy(corpus_.catalog.entries() | std::views::transform(&Entry::identity),
                             std::back_inserter(identities));
    std::ranges::sort(identities);
    return identities;
  }

  Result<> apply(std::span<const Key> removed, std::span<const Document> added) override {
    std::vector<Key> keys(removed.begin(), removed.end());
    std::ranges::sort(keys);
    const auto stored = TRY(texts_->apply(keys, added));
    {
      const auto lock = corpus_.write();
      for (const uint32_t slot : corpus_.catalog.remove(keys)) corpus_.vectors.release(slot);
      std::vector<Entry> entries;
      for (size_t at = 0; at < added.size(); ++at) {
        const uint32_t shelf = corpus_.catalog.number(shelf_of(added[at]));
        for (const Entry& entry : stored[at]) entries.emplace_back(entry).shelf = shelf;
      }
      corpus_.catalog.add(std::move(entries));
    }
    vectorizer_->wake();
    return {};
  }

  Result<Found> search(const Query& query) override {
    const std::string text(trim(truncate(query.text, kQuestionBytes)));
    const Instant today = query.filter.as_of.value_or(query.filter.now);
    const Question question = read_question(text, std::chrono::floor<std::chrono::days>(today));
    vectorizer_->catch_up();
    auto meaning = text.empty() ? std::nullopt : vectorizer_->embed_question(text);
    const auto excerpt = remote_ ? TRY(remote_->find(question, meaning, query.filter, query.lowered_scopes)) : nullptr;

    auto lock = corpus_.read();
    const auto admitted = admissions_.of(corpus_, query.filter);
    const Evidence evidence = excerpt ? excerpt->evidence(question)
                                      : TRY(gather(*admitted, question, std::move(meaning), query.lowered_scopes));
    Found found{.health = health_with(count_pending(*admitted))};
    std::vector<std::string> texts;
    const size_t limit = std::max(query.limit, reranking_ ? Reranking::kDepth : 0);
    std::vector<Ranked> ranking = rank(evidence, query, limit);
    if (!query.min_score && ranking.size() < limit) ranking.append_range(TRY(corrections(evidence, ranking, *texts_)));
    for (const Ranked& ranked : ranking) {
      const Entry& entry = evidence.view[ranked.place];
      if (auto passage = TRY(texts_->passage(entry.id))) {
        found.hits.push_back({entry.identity.key, ranked.score, evidence.cosines[ranked.place], passage->begin,
                              passage->end, evidence.keywords[ranked.place].coverage,
                              evidence.timeliness[ranked.place]});
        texts.push_back(std::move(passage->text));
      }
    }
    lock.unlock();
    if (reranking_) reranking_->reorder(text, texts, found.hits);
    found.hits.resize(std::min(found.hits.size(), query.limit));
    found.health = qualified(std::move(found.health));
    return found;
  }

  Result<std::vector<Neighbour>> neighbours(const Record& record, const Filter& filter, size_t limit, By by) override {
    const std::string text = split_passages(record).front().text;
    const std::vector<QueryTerm> terms = query_terms(text);
    const Question question{.terms = at_most(terms, kNeighbourTerms)};
    std::optional<Meaning> meaning;
    if (by == By::words_and_meaning) {
      vectorizer_->catch_up();
      meaning = vectorizer_->embed_passage(text, record.privacy);
    }
    // The terms and vector of a record above the database's ceiling must not reach it even as a question.
    const bool asks_remote = meaning && record.privacy <= corpus_.remote_ceiling;
    const auto excerpt = asks_remote ? TRY(remote_->find(question, meaning, filter, {})) : nullptr;

    const auto lock = corpus_.read();
    const Evidence evidence = excerpt ? excerpt->evidence(question)
                                      : TRY(gather(*admissions_.of(corpus_, filter), question, std::move(meaning), {}));
    std::vector<Neighbour> found;
    for (const Ranked& ranked : nearest(evidence, limit)) {
      const Entry& entry = evidence.view[ranked.place];
      if (const auto passage = TRY(texts_->passage(entry.id))) {
        found.push_back(
            {entry.identity.key, evidence.cosines[ranked.place], overlap(terms, query_terms(passage->text))});
      }
    }
    return found;
  }

  std::vector<ClosePair> close_pairs(std::span<const std::vector<Key>> groups, float least,
                                     const std::stop_token& stop) override {
    vectorizer_->catch_up();
    auto lock = corpus_.read();
    const Model model = corpus_.model;
    std::vector<std::pair<Key, Hash>> texts;
    for (const Entry& entry : corpus_.catalog.entries()) {
      if (entry.is_embedded) texts.emplace_back(entry.identity.key, entry.text);
    }
    lock.unlock();
    std::ranges::sort(texts);
    std::vector<ClosePair> pairs;
    for (const std::vector<Key>& group : groups) {
      PairFinder finder(model.centre);
      for (const Key key : group) {
        const auto passages = std::ranges::equal_range(texts, key, {}, &std::pair<Key, Hash>::first);
        // The store also has the vectors that are searched in PostgreSQL.
        const auto codes = passages.size() == 1 ? vectorizer_->stored(model.key, passages[0].second) : std::nullopt;
        if (codes) finder.add(key, *codes);
      }
      pairs.append_range(finder.find(least, stop));
    }
    return pairs;
  }

  Result<> erase_removed() override {
    TRY(texts_->erase_removed());
    TRY(vectorizer_->erase_unused());
    return remote_ ? remote_->erase_removed() : Result<>();
  }

  std::set<std::string> scopes(const Filter& filter) const override {
    const auto lock = corpus_.read();
    const auto admitted = admissions_.of(corpus_, filter);
    std::set<std::string> names;
    for (const auto& [shelf, is_used] : std::views::zip(corpus_.catalog.shelves(), admitted->used_shelves)) {
      if (is_used) names.insert(shelf.scope);
    }
    return names;
  }

  Health health(const Counts& counts) const override {
    const auto lock = corpus_.read();
    std::vector<bool> counted;
    for (const Shelf& shelf : corpus_.catalog.shelves()) {
      // `counts` cannot tell who may know of a proposal.
      counted.push_back(shelf.audience.empty() && counts(shelf.user_id, shelf.scope, shelf.domain, shelf.privacy));
    }
    std::vector<Position> positions;
    for (Position at = 0; const Entry& entry : corpus_.catalog.entries()) {
      if (entry.vector == kNoVector && counted[entry.shelf]) positions.push_back(at);
      ++at;
    }
    return qualified(health_with(count_pending(positions)));
  }

 private:
  Health qualified(Health health) const { return reranking_ ? reranking_->qualify(std::move(health)) : health; }

  // The callers of these hold the corpus.

  Health health_with(size_t pending) const {
    return remote_ ? remote_->qualify(vectorizer_->health(pending)) : vectorizer_->health(pending);
  }

  Result<Evidence> gather(const Admitted& admitted, const Question& question, std::optional<Meaning> meaning,
                          const std::set<std::string>& lowered_scopes) {
    const bool comparable = meaning && meaning->model == corpus_.model.key;
    embedding::Vector vector = comparable ? std::move(meaning->vector) : embedding::Vector();
    Candidates candidates = TRY(sift(corpus_, *postings_, admitted, question, vector, lowered_scopes));
    return gather_evidence(corpus_, question, std::move(vector), std::move(candidates));
  }

  size_t count_pending(const Admitted& admitted) const {
    std::vector<Position> positions;
    positions.reserve(admitted.unembedded.size());
    for (const uint32_t number : admitted.unembedded) positions.push_back(admitted.positions[number]);
    return count_pending(positions);
  }

  /// The documents with a passage that waits for its vector. A document's passages must be next to each other.
  size_t count_pending(std::span<const Position> positions) const {
    size_t pending = 0;
    std::optional<Key> previous;
    for (const Position at : positions) {
      const Entry& entry = corpus_.catalog.entries()[at];
      if (entry.vector != kNoVector || !vectorizer_->awaits_vector(entry)) continue;
      if (std::exchange(previous, entry.identity.key) != entry.identity.key) ++pending;
    }
    return pending;
  }

  std::optional<Reranking> reranking_;
  Corpus corpus_;
  std::unique_ptr<TextStore> texts_;
  std::optional<PostingCache> postings_;
  mutable Admissions admissions_;
  std::optional<Vectorizer> vectorizer_;
  std::unique_ptr<postgres::Index> remote_;
};

}  // namespace

Result<std::unique_ptr<Engine>> Engine::open(const Path& folder, const postgres::Options& remote,
                                             std::unique_ptr<embedding::Embedder> embedder,
                                             std::unique_ptr<embedding::Reranker> reranker) {
  auto engine = std::make_unique<LocalEngine>(std::move(reranker));
  TRY(engine->start(folder, std::move(embedder), remote));
  return engine;
}

}  // namespace memoor::search
