#pragma once

// Converts a header's YAML to a record's fields, and those fields back to YAML.

#include "record/field_table.hpp"
#include "record/markdown.hpp"
#include "record/page.hpp"

namespace memoor {

struct ParsedHeader {
  /// Without content.
  Record record;
  std::vector<Problem> faults;
};

/// Reads every valid field and reports the rest. If the header is not closed, `body` is searched for privacy settings.
ParsedHeader read_header(std::string_view path, Lines lines, const Header& header, Lines body);

/// A field's value as one line of YAML; empty if it is not set.
std::string field_yaml(const Record& record, const RecordField& field);

/// One item of a list field as YAML, for a list that has a line for each.
std::string list_item_yaml(const RecordField& field, std::string_view item);

}  // namespace memoor
