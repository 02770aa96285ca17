#include "record/similar_paths.hpp"

#include <algorithm>
#include <filesystem>

#include "record/sync_copies.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// The first of `a`, `a/b` and `a/b/c.md` that passes the test. The test receives the case-folded path.
template <class Test>
std::optional<std::string> first_matching_prefix(std::string_view page, const Test& test) {
  for (size_t end = 0; end < page.size();) {
    end = std::min(page.find('/', end + 1), page.size());
    if (test(fold(page.substr(0, end)))) return std::string(page.substr(0, end));
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_numbered_copy(std::string_view page, std::string_view rule_path) {
  const std::string rule = fold(rule_path);
  return first_matching_prefix(page, [&](const std::string& prefix) {
    return prefix.starts_with(rule) && original_of(prefix + ".md") == rule + ".md";
  });
}

std::optional<std::string> find_intended_path(std::string_view page, std::string_view rule_path) {
  const std::filesystem::path rule = fold(rule_path);
  return first_matching_prefix(page, [&](const std::filesystem::path& prefix) {
    if (prefix.filename() == rule.filename() || prefix == rule.string() + ".md") return true;
    return prefix.parent_path() == rule.parent_path() && prefix.extension() == rule.extension() &&
           is_mistyped(rule.stem().string(), prefix.stem().string());
  });
}

}  // namespace memoor
