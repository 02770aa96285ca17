#include "vault/rewrites.hpp"

#include <algorithm>
#include <ranges>

namespace memoor::vault {
namespace {

/// Far more than are written while one reader holds its view.
constexpr size_t kRemembered = 20'000;

}  // namespace

void Rewrites::add(const Path& file) {
  const std::scoped_lock lock(mutex_);
  hashes_.push_back(hash_value(file));
}

void Rewrites::mark_catalogued() {
  const std::scoped_lock lock(mutex_);
  for (; hashes_.size() > kRemembered; ++forgotten_) hashes_.pop_front();
  catalogued_ = forgotten_ + hashes_.size();
}

Rewrites::Mark Rewrites::catalogued() const {
  const std::scoped_lock lock(mutex_);
  return catalogued_;
}

bool Rewrites::has_since(Mark mark, const Path& file) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::contains(hashes_ | std::views::drop(mark - std::min(mark, forgotten_)), hash_value(file));
}

}  // namespace memoor::vault
