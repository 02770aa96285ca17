#pragma once

#include <cstdint>
#include <string_view>

namespace memoor::dates {

enum class Tense : uint8_t { unknown, past, future };

/// The words around a date in normalized text, as far as the ends of its sentence.
class Sentence {
 public:
  Sentence(std::string_view text, size_t begin, size_t end);

  std::string_view before() const { return text_.substr(0, begin_); }
  std::string_view after() const { return text_.substr(end_); }
  std::string_view whole() const { return text_; }

  /// From the word before the date, or else its clause, or else the whole sentence.
  Tense tense() const;
  /// Whether the date comes round again and again: `every Friday`, `每月15号`.
  bool is_habit() const;
  /// Whether the date's first or last character belongs to another word, as in `马上|周五` and `这|周边`.
  bool splits_word() const;

 private:
  std::string_view clause() const;

  std::string_view text_;
  size_t begin_;
  size_t end_;
};

}  // namespace memoor::dates
