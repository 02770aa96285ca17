#include "record/field_table.hpp"

#include <algorithm>

namespace memoor {

const RecordField* find_record_field(std::string_view key) {
  const auto same = [](char typed, char known) {
    return known == '_' ? typed == '_' || typed == '-' || typed == ' ' : typed == known || typed == known - 'a' + 'A';
  };
  const auto* found = std::ranges::find_if(
      kRecordFields, [&](const RecordField& field) { return std::ranges::equal(key, field.name, same); });
  return found == kRecordFields.end() ? nullptr : found;
}

}  // namespace memoor
