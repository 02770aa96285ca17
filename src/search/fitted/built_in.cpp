// Apart from models.cpp, so that a new fit compiles only this file.

#include "search/fitted/models.hpp"
#include "search/fitted/weights.hpp"

namespace memoor::search {

const Models& Models::built_in() {
  // Never freed, since other threads may still be searching while the program exits.
  static const auto* const kModels = new Models(kFittedWeights);
  return *kModels;
}

}  // namespace memoor::search
