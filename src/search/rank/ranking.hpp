#pragma once

#include <map>

#include "search/rank/first_stage.hpp"
#include "search/rank/relevance.hpp"

namespace memoor::search {

/// Makes one list of hits from the shortlists of a message's parts.
class Ranking {
 public:
  Ranking(const Query& query, const Models& models, TextStore& texts) : query_(query), models_(models), texts_(texts) {}

  /// A document that several parts found keeps its best judgement.
  void add(std::span<const Judged> shortlist);

  struct Hits {
    /// The best documents that pass the cut-off, best first. After them come any others that likely links lead to.
    std::vector<Hit> hits;
    /// The passage of each hit.
    std::vector<PassageId> passages;
    std::vector<Link> links;
  };
  /// `has_log_odds` says that every part had a vector. Call it once.
  Result<Hits> finish(const Corpus& corpus, const FilteredPassages& admitted, bool has_log_odds, size_t limit);

 private:
  /// Best first.
  std::vector<Judged*> in_order();
  /// The links from a judged passage to admitted ones, the likeliest first. Those join `judged_` if they are not there.
  Result<std::vector<Link>> follow(const Judged& older, const Corpus& corpus, const FilteredPassages& admitted,
                                   float min_probability);
  /// Raises the documents that may outdate the best ones.
  Result<> raise_followers(const Corpus& corpus, const FilteredPassages& admitted);

  const Query& query_;
  const Models& models_;
  TextStore& texts_;
  std::map<Key, Judged> judged_;
};

/// Moves the newer hit of each link up to straight after the older one, and cuts the list to `limit`.
void keep_together(Results& results, size_t limit);

/// Turns a score back into points. Only the differences within one ranking have a meaning.
double points_of(double score);

}  // namespace memoor::search
