#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

namespace memoor {

/// Finds many exact phrases in one pass. A search takes hardly longer for a thousand phrases than for one.
class PhraseMatcher {
 public:
  PhraseMatcher() = default;
  explicit PhraseMatcher(const std::set<std::string>& texts);

  /// Gets the position of a match. Gives the end of the text to replace, or 0 to keep the match.
  using Extent = std::function<size_t(size_t begin, size_t end)>;

  /// Where the first match starts, or `npos`.
  size_t first_in(std::string_view text) const;
  bool occur_in(std::string_view text) const { return first_in(text) != text.npos; }
  /// Matches that overlap are replaced together.
  std::string replace(std::string_view text, std::string_view by, const Extent& extent = {}) const;

 private:
  /// The length of the longest phrase that the text starts with; 0 if there is none.
  size_t longest_starting(std::string_view text) const;
  bool may_start(const char* at, const char* end) const;

  std::vector<std::string> sorted_;
  /// For each pair of bytes, whether a phrase starts with it.
  std::vector<uint8_t> starts_;
};

}  // namespace memoor
