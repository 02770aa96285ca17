#pragma once

#include <array>
#include <string_view>

namespace memoor {

/// The language of the notes that tell a model about the vault. No note holds a fact or a token.
enum class Language { en, zh };
inline constexpr std::array<std::string_view, 2> kLanguageNames = {"en", "zh"};
constexpr const auto& names_of(Language) { return kLanguageNames; }

/// For the memory or custom instructions of a chat on the web.
std::string_view routing_note(Language language);

}  // namespace memoor
