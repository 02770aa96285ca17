#include "record/handle.hpp"

#include "support/crypto.hpp"

namespace memoor {
namespace {

constexpr size_t kGeneratedLetters = 12;
constexpr size_t kHandleLetters = 5;

bool is_random_name(std::string_view text, size_t length) {
  return text.size() == length && text.find_first_not_of(kRandomNameAlphabet) == text.npos;
}

}  // namespace

std::string generate_id() { return std::string(kGeneratedIdPrefix) + random_name(kGeneratedLetters); }

std::string_view handle_of(std::string_view id) {
  if (!id.starts_with(kGeneratedIdPrefix)) return id;
  const std::string_view letters = id.substr(kGeneratedIdPrefix.size());
  return is_random_name(letters, kGeneratedLetters) ? letters.substr(0, kHandleLetters) : id;
}

bool is_handle(std::string_view text) { return is_random_name(text, kHandleLetters); }

}  // namespace memoor
