#pragma once

#include <vector>

#include "support/json.hpp"
#include "support/names.hpp"
#include "support/time.hpp"

namespace memoor {

/// Reads the members of a request object. Ask for every member that may be there, then call `finish`.
///
/// A member that is missing, null or wrong returns nothing. Numbers and booleans are also read from strings, because
/// query strings and models send them so.
class Fields {
 public:
  /// `object` and every name asked for must outlive the reader.
  explicit Fields(const Json& object) : object_(object) {}

  const Json* json(std::string_view name);
  std::optional<std::string> text(std::string_view name);
  /// A list of strings, or one string with commas. Items are trimmed and empty ones dropped.
  std::optional<std::vector<std::string>> list(std::string_view name);
  std::optional<bool> flag(std::string_view name);
  std::optional<double> number(std::string_view name, double min, double max);
  std::optional<int64_t> integer(std::string_view name, int64_t min, int64_t max);
  std::optional<Timestamp> timestamp(std::string_view name);
  std::optional<std::chrono::seconds> duration(std::string_view name);

  template <Named E>
  std::optional<E> choice(std::string_view name) {
    return choice_index(name, names_of(E{})).transform([](size_t found) { return static_cast<E>(found); });
  }

  /// Records that a member is wrong. `needs` completes "`name` must be …".
  void reject(std::string_view name, const Message& needs, Message hint = {});

  /// Fails if the object has an unknown member, and suggests the right name. Otherwise fails on the first wrong member.
  Result<> finish() const;

 private:
  std::optional<size_t> choice_index(std::string_view name, std::span<const std::string_view> choices);

  const Json& object_;
  std::vector<std::string_view> known_;
  Result<> first_error_;
};

}  // namespace memoor
