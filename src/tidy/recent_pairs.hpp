#pragma once

#include "tidy/judge.hpp"

namespace memoor::tidy {

/// A `PairSource` that pairs each recently written record with the nearest ones. For one thread.
class RecentPairs {
 public:
  RecentPairs(VaultReader& reader, search::Engine& engine) : reader_(reader), engine_(engine) {}

  Result<std::vector<CandidatePair>> operator()(size_t limit, const std::stop_token& stop);

 private:
  Result<std::vector<CandidatePair>> pairs_of(vault::Key key);

  VaultReader& reader_;
  search::Engine& engine_;
  /// The pairs of each recent record, so that it is searched for only once.
  std::map<vault::Key, std::vector<CandidatePair>> known_;
};

}  // namespace memoor::tidy
