#pragma once

// Health and money details, which an import keeps private.

#include "record/record.hpp"

namespace memoor {

enum class PersonalTopic { health, money };
inline constexpr std::array<std::string_view, 2> kPersonalTopicNames = {"health", "money"};
constexpr const auto& names_of(PersonalTopic) { return kPersonalTopicNames; }

struct PersonalDetail {
  PersonalTopic topic;
  /// The start of the matching sentence, or the start of the record's text if a label matched.
  std::string excerpt;
};

/// Finds a detail of someone's health or finances, by English and Chinese keywords. It searches the record's text and
/// its labels: the tags, the title, the domain, and the folders in `path`, the file that it was imported from.
std::optional<PersonalDetail> find_personal_detail(const Record& record, std::string_view path = {});

}  // namespace memoor
