// These tests loop over the table, so they also cover a field that is added later.

#include "record/field_table.hpp"

#include "record/field_changes.hpp"
#include "record/pages.hpp"
#include "record/submission.hpp"

namespace memoor {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

/// A valid value that is not the field's default.
template <class T>
Json sample_value(const RecordField& field, T Record::* member) {
  if constexpr (Named<T>) return names_of(T{})[Record().*member == T{} ? 1 : 0];
  if constexpr (std::same_as<T, bool>) return !(Record().*member);
  if (std::same_as<T, double>) return 0.125;
  if (std::same_as<T, FieldChanges::Time>) return "2031-04-05";
  if (std::same_as<T, FieldChanges::List>) return Json::array({"kiln", "glaze"});
  return field.name == "scope" ? "project:kiln" : "kiln";
}

Result<Submission> memory_with(const RecordField& field, const Json& value) {
  Json body = {{"content", "Text."}};
  body[field.name] = value;
  return read_submission({.form = Form::memory}, body);
}

TEST(FieldTable, EachFieldGoesFromARequestThroughMarkdownToJson) {
  const std::string plain_fingerprint =
      must(read_submission({.form = Form::memory}, {{"content", "Text."}})).fingerprint;
  for (const RecordField& field : kRecordFields) {
    if (!field.change) continue;
    SCOPED_TRACE(field.name);
    const Json value = std::visit([&](auto member) { return sample_value(field, member); }, field.member);
    const Submission submission = must(memory_with(field, value));
    EXPECT_NE(submission.fingerprint, plain_fingerprint);

    Record record{.id = "a", .content = "Text."};
    Json expected = to_json(record);
    expected[field.name] = value;
    apply_fields(submission.transactions.at(0).fields, record, {});
    EXPECT_EQ(dump(to_json(clean_record(render_block(record)))), dump(expected));
  }
}

TEST(FieldTable, NoTwoFieldsShareAMember) {
  for (const RecordField& field : kRecordFields) {
    EXPECT_EQ(std::ranges::count(kRecordFields, field.member, &RecordField::member), 1) << field.name;
    if (field.change) {
      EXPECT_EQ(std::ranges::count(request_fields(), field.change, &RecordField::change), 1) << field.name;
    }
  }
}

TEST(FieldTable, TextsAndListItemsKeepToTheirLimits) {
  for (const RecordField& field : kRecordFields) {
    const bool is_text = std::holds_alternative<TextMember>(field.member) && field.parse == nullptr;
    if (!field.change || !(is_text || std::holds_alternative<ListMember>(field.member))) continue;
    EXPECT_TRUE(memory_with(field, std::string(field.max_bytes, 'a'))) << field.name;
    EXPECT_THAT(refusal(memory_with(field, std::string(field.max_bytes + 1, 'a'))).message,
                HasSubstr(std::string(field.name)));
  }
}

TEST(FieldTable, OnlyIdsAndNamesEscapeMasking) {
  EXPECT_THAT(record_members<TextMember>(field_flag::kUnmasked),
              UnorderedElementsAre(&Record::id, &Record::domain, &Record::scope, &Record::user_id, &Record::client,
                                   &Record::supersedes, &Record::superseded_by));
  EXPECT_TRUE(record_members<ListMember>(field_flag::kUnmasked).empty());
}

}  // namespace
}  // namespace memoor
