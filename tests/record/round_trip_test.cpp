// Properties of the Markdown form, on text made of the pieces most likely to be taken for structure.

// RapidCheck uses `std::aligned_storage`, which C++23 deprecates.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>
#pragma GCC diagnostic pop

#include <yaml-cpp/yaml.h>

#include <cstdlib>

#include "record/field_table.hpp"
#include "record/markdown.hpp"
#include "record/pages.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using List = std::vector<std::string>;

void check(const std::function<void()>& property) {
  rc::detail::TestParams params;
  params.seed = 1;
  params.maxSuccess = std::getenv("MEMOOR_TEST_LONG") != nullptr ? 30'000 : 500;
  rc::detail::TestListenerAdapter quiet;
  const auto result = rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata{}, params, quiet);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

void require(bool holds, std::string_view what, std::string_view page) {
  if (!holds) RC_FAIL(std::string(what) + " does not hold for:\n" + std::string(page));
}

size_t below(size_t limit) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, limit)); }

std::string one_of(std::initializer_list<std::string_view> choices) {
  return std::string(choices.begin()[below(choices.size())]);
}

std::string any_value() {
  std::string text;
  for (size_t count = 1 + below(4); count > 0; --count) {
    text += one_of({"a",  "kiln", "釉",  "🌊",   " ",      ":",      ": ",     "：",    "#",    " #",   ",",    "，",
                    "[",  "]",    "[[",  "]]",   "{{",     "}}",     "<%",     "%>",    "\"",   "'",    "\\",   "\n",
                    "\r", "\t",   "-",   "- ",   "?",      "*",      "&",      "!",     "|",    ">",    "%",    "@",
                    "~",  "```",  "---", "null", "no",     "1. ",    "07",     "id",    "\x01", "\x04", "\x7f", ".",
                    "=",  "`",    "e",   "<<",   "\u0085", "\u00a0", "\u2028", "\uFEFF"});
  }
  return text;
}

std::string any_lines() {
  std::string text;
  for (size_t count = below(10); count > 0; --count) {
    text += one_of({"", "", "", "", "", "", "\\", "\\\\", " ", "- ", "\uFEFF"});
    text += one_of({"",
                    "",
                    "---",
                    "---",
                    "--- ",
                    "...",
                    "id: x",
                    "ID:y",
                    "key: value",
                    "# Heading",
                    "Text 文字。",
                    "```",
                    "```sh",
                    "````",
                    "~~~",
                    "<<<<<<< a",
                    "=======",
                    ">>>>>>> b",
                    "privacy: sensitive",
                    "<!--",
                    "-->",
                    "\f"});
    text += one_of({"\n", "\n", "\n", "\r\n", "\r"});
  }
  return text;
}

Json any_other(int depth) {
  if (depth == 3 || below(2) == 0) return any_value();
  Json value = below(2) == 0 ? Json::array() : Json::object();
  for (size_t count = below(3); count > 0; --count) {
    (value.is_array() ? value.emplace_back() : value[any_value()]) = any_other(depth + 1);
  }
  return value;
}

void draw(std::string& text) { text = below(4) == 0 ? "" : any_value(); }
void draw(double& number) { number = static_cast<double>(below(1'000)) / 999; }
void draw(bool& flag) { flag = below(2) == 0; }

void draw(List& list) {
  list.resize(below(4));
  std::ranges::generate(list, any_value);
}

void draw(std::optional<Timestamp>& time) {
  const Instant day{std::chrono::days(below(100'000))};
  time = below(2) == 0 ? Timestamp{day, true} : Timestamp{day + std::chrono::seconds(below(86'400))};
  if (below(4) == 0) time.reset();
}

template <Named E>
void draw(E& value) {
  value = static_cast<E>(below(names_of(value).size()));
}

/// Gives any field but the id a new value, and tells its name.
std::string_view draw_field(Record& record) {
  const RecordField& field = kRecordFields[1 + below(kRecordFields.size() - 1)];
  if (field.name == "domain") {
    record.domain = one_of({"", "notes", "读书", "2031", "null"});
  } else if (field.name == "scope") {
    record.scope = one_of({"global", "user", "project:灯塔", "project:a: b #c"});
  } else if (field.name == "user_id" || field.name == "title") {
    record.*std::get<std::string Record::*>(field.member) = any_value();
  } else {
    std::visit([&](auto member) { draw(record.*member); }, field.member);
  }
  return field.name;
}

Record any_record(std::string id) {
  Record record{.id = std::move(id), .content = normalize_content(any_lines())};
  for (size_t count = below(6); count > 0; --count) draw_field(record);
  if (const std::string key = any_value(); below(2) == 0 && find_record_field(key) == nullptr) {
    record.other_fields = dump(Json::object({{key, any_other(0)}}));
  }
  return record;
}

struct Written {
  std::string prose;
  std::string text;
  std::vector<Record> records;
};

Written any_page() {
  Written page;
  page.prose =
      one_of({"", "\uFEFF", "# Notes\r\n\r\nProse.\r\n", "Prose", "---\ntags: x\n---\n", "```\nopen\n", "---\n"});
  page.text = page.prose;
  for (size_t count = 1 + below(3); count > 0; --count) {
    page.records.push_back(any_record(one_of({"a", "0", "灯塔 #", "[x]: ", "{{x}}"}) + std::to_string(count)));
    page.text = append_block(page.text, render_block(page.records.back()));
  }
  return page;
}

/// Without the prose above the page's records.
Page records_on(std::string_view text) {
  Page page = read_page(text);
  if (page.entries.size() > 1) std::erase_if(page.entries, [](const PageEntry& entry) { return entry.plain; });
  return page;
}

void require_records(const std::string& text, const std::vector<Record>& records) {
  const Page page = records_on(text);
  require(page.problems.empty(), "no problems", text);
  require(std::ranges::equal(page.entries, records, {}, &PageEntry::record), "the same records", text);
}

TEST(RoundTrip, WhatIsWrittenIsReadBack) {
  check([] {
    const Written page = any_page();
    require(page.text.starts_with(page.prose), "the same prose", page.text);
    require_records(page.text, page.records);
  });
}

TEST(RoundTrip, AStandardYamlReaderSeesTheSameText) {
  check([] {
    const Record record{.id = "a", .title = any_value(), .tags = {any_value(), any_value()}};
    const std::string block = render_block(record);
    const YAML::Node header = YAML::Load(block);
    require(header["title"].Scalar() == record.title && header["tags"][1].Scalar() == record.tags[1], "equality",
            block);
  });
}

TEST(RoundTrip, AnEditTouchesOnlyTheLineOfItsField) {
  check([] {
    Written page = any_page();
    const size_t at = below(page.records.size());
    const PageEntry entry = records_on(page.text).entries.at(at);
    const std::string key = std::string(draw_field(page.records[at])) + ':';
    const std::string text =
        replace_block(page.text, entry, rewrite_block(entry.block(page.text), entry.record, page.records[at]));
    require_records(text, page.records);
    const auto other_lines = [&](std::string_view whole) {
      auto lines = split(whole, '\n');
      std::erase_if(lines, [&](std::string_view line) { return line.starts_with(key); });
      return lines;
    };
    require(other_lines(text) == other_lines(page.text), "the same other lines", text);
  });
}

TEST(RoundTrip, ReplacingOrRemovingARecordLeavesTheRest) {
  check([] {
    Written page = any_page();
    const size_t at = below(page.records.size());
    const PageEntry entry = records_on(page.text).entries.at(at);
    page.records[at] = any_record(entry.record.id);
    const std::string text =
        replace_block(page.text, entry, rewrite_block(entry.block(page.text), entry.record, page.records[at]));
    require_records(text, page.records);
    require(text.starts_with(page.text.substr(0, entry.begin)) && text.ends_with(page.text.substr(entry.end)),
            "the same bytes", text);

    page.records.erase(page.records.begin() + static_cast<ptrdiff_t>(at));
    if (!page.records.empty()) require_records(remove_block(page.text, entry), page.records);
  });
}

TEST(RoundTrip, AnySoundRecordTypedByHandCanBeEdited) {
  check([] {
    const std::string before = any_lines() + any_lines();
    const Page page = records_on(before);
    if (page.entries.empty() || !page.problems.empty()) return;
    std::vector<Record> records;
    records.reserve(page.entries.size());
    for (const PageEntry& entry : page.entries) records.push_back(entry.record);
    const size_t at = below(records.size());
    const PageEntry& entry = page.entries[at];
    require(rewrite_block(entry.block(before), entry.record, entry.record) == entry.block(before), "no change", before);

    if (below(2) == 0) records[at].content = normalize_content(any_lines());
    if (draw_field(records[at]) == "privacy") records[at].privacy = Privacy::no_upload;
    RC_LOG() << "Before:\n" << before;
    require_records(replace_block(before, entry, rewrite_block(entry.block(before), entry.record, records[at])),
                    records);
  });
}

}  // namespace
}  // namespace memoor
