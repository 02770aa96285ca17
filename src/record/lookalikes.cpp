#include "record/lookalikes.hpp"

#include <algorithm>

#include "platform/files.hpp"
#include "record/sync_copies.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// The first of `a`, `a/b` and `a/b/c.md` that passes the test, which is given it folded.
template <class Test>
std::optional<std::string> first_place_on(std::string_view page, const Test& test) {
  for (size_t end = 0; end < page.size();) {
    end = std::min(page.find('/', end + 1), page.size());
    if (test(fold(page.substr(0, end)))) return std::string(page.substr(0, end));
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> numbered_twin(std::string_view page, std::string_view rule_path) {
  const std::string rule = fold(rule_path);
  return first_place_on(page, [&](const std::string& place) {
    return place.starts_with(rule) && original_of(place + ".md") == rule + ".md";
  });
}

std::optional<std::string> likely_meant(std::string_view page, std::string_view rule_path) {
  const Path rule = fold(rule_path);
  return first_place_on(page, [&](const Path& place) {
    if (place.filename() == rule.filename() || place == rule.string() + ".md") return true;
    return place.parent_path() == rule.parent_path() && place.extension() == rule.extension() &&
           is_mistyped(rule.stem().string(), place.stem().string());
  });
}

}  // namespace memoor
