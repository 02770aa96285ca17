#pragma once

// Health and money details, which an import keeps private.

#include <optional>
#include <string>

#include "record/record.hpp"

namespace memoor {

enum class PersonalTopic { health, money };
inline constexpr std::array<std::string_view, 2> kPersonalTopicNames = {"health", "money"};
constexpr const auto& names_of(PersonalTopic) { return kPersonalTopicNames; }

struct PersonalDetail {
  PersonalTopic topic;
  /// The start of its sentence; or of the text, if it was a label that told.
  std::string excerpt;
};

/// A detail of someone's health or finances in the record, in English or Chinese. It goes by wording, in the text and
/// in labels such as the heading `Medication` or a folder on the path of the file that it came from.
std::optional<PersonalDetail> find_personal_detail(const Record& record, std::string_view path = {});

}  // namespace memoor
