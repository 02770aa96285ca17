#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stop_token>

#include "embedding/reranker.hpp"
#include "search/fitted/models.hpp"
#include "search/query.hpp"

namespace memoor::search {

/// Hybrid search over documents: `index/` stores them, `links/` relates them, and `rank/` answers questions.
/// `rank/parameters.hpp` describes the steps of a search, and how to add a ranking signal. Any thread may call the
/// engine, and searches do not wait for `apply` or for background embedding. Its files can be deleted while it is
/// closed.
class Engine {
 public:
  /// Returns quickly. A background thread loads the embedder, fills in missing vectors and retries after a failure.
  /// With a null embedder there is only keyword search, and the index says that it is degraded. With a URL in
  /// `remote`, vectors and full-text search are in PostgreSQL, which is also connected in the background. Only
  /// the fitting tool passes `models`; they must outlive the engine.
  static Result<std::unique_ptr<Engine>> open(const Path& folder, const postgres::Options& remote,
                                              std::shared_ptr<embedding::Embedder> embedder,
                                              std::unique_ptr<embedding::Reranker> reranker = nullptr,
                                              const Models& models = Models::built_in());
  virtual ~Engine() = default;

  /// Every indexed document, sorted.
  virtual std::vector<Identity> contents() const = 0;

  /// Removes, then adds. Keywords are searchable on return and vectors follow; text embedded before is not embedded
  /// again. One thread at a time.
  virtual Result<> apply(std::span<const Key> removed, std::span<const Document> added) = 0;

  /// Waits briefly for a model that is loading from disk and for a small backlog of vectors and links, so that a
  /// question asked right after a start or a write is answered in full. Falls back to keywords if the embedder fails.
  virtual Result<Results> search(const Query& query) = 0;

  /// The short documents inside the filter to which `score` gives at least `min_score`, the best `limit` first. Turns
  /// of a conversation are left out, and documents among reference material score lower. It waits as `search` does.
  virtual std::vector<Classified> best_by_role(const Filter& filter, const std::function<float(const Roles&)>& score,
                                               float min_score, size_t limit) = 0;
  /// The roles of a document's first passage. All 0 if there is no such document.
  virtual Result<Roles> roles_of(Key key) = 0;

  /// The likely links from a short document to newer ones, the likeliest first. The caller must check who may see
  /// those.
  virtual Result<std::vector<Link>> links_from(Key older) = 0;
  /// Every link between two short documents that is worth a closer look, the newest first. It waits as `search` does,
  /// and is quick while nothing changes.
  virtual Result<std::shared_ptr<const std::vector<Link>>> all_links() = 0;

  enum class By { words, words_and_meaning };

  /// Up to `limit` documents closest to a record by words, and as many by meaning, with no cut-off. A record above the
  /// embedder's ceiling goes by words alone. Its vector is kept for when the record is added.
  virtual Result<std::vector<Neighbour>> neighbours(const Record& record, const Filter& filter, size_t limit,
                                                    By by) = 0;

  /// Within each group of documents, given the oldest first, the pairs with at least `min_similarity`. It embeds
  /// nothing, and skips documents that have no vector yet or have several passages.
  virtual std::vector<ClosePair> close_pairs(std::span<const std::vector<Key>> groups, float min_similarity,
                                             const std::stop_token& stop) = 0;

  /// Leaves nothing of removed documents in the files: no text, no terms and no vectors. For a purge; it rewrites the
  /// keyword index, which takes seconds in a large vault.
  virtual Result<> erase_removed() = 0;

  /// The scopes that have a document inside the filter.
  virtual std::set<std::string> scopes(const Filter& filter) const = 0;

  /// `pending` counts the documents that `counts` accepts, given their user, scope, domain and privacy.
  using PartitionPredicate = std::function<bool(std::string_view, std::string_view, std::string_view, Privacy)>;
  virtual Health health(const PartitionPredicate& counts) const = 0;
};

}  // namespace memoor::search
