#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

namespace memoor {

/// Many exact texts, looked for in one pass. A search takes hardly longer for a thousand of them than for one.
class Phrases {
 public:
  Phrases() = default;
  explicit Phrases(const std::set<std::string>& texts);

  /// Is shown where one was found, and gives the end of what is to go, or 0 to let it stay.
  using Extent = std::function<size_t(size_t begin, size_t end)>;

  /// Where the first starts, or `npos`.
  size_t first_in(std::string_view text) const;
  bool occur_in(std::string_view text) const { return first_in(text) != text.npos; }
  /// Those that overlap are replaced as one.
  std::string replace(std::string_view text, std::string_view by, const Extent& extent = {}) const;

 private:
  /// The length of the longest that the text starts with; 0 if there is none.
  size_t longest_starting(std::string_view text) const;
  bool may_start(const char* at, const char* end) const;

  std::vector<std::string> sorted_;
  /// Which pairs of bytes one starts with.
  std::vector<uint8_t> starts_;
};

}  // namespace memoor
