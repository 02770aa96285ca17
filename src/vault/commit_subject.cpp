#include "vault/commit_subject.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "record/file_names.hpp"
#include "record/layout.hpp"
#include "support/text.hpp"

namespace memoor::vault {
namespace {

constexpr size_t kMaxHeadlineBytes = 60;

/// Empty for an outcome that changes nothing.
std::string_view verb_for(const Step& step) {
  constexpr auto kVerbs = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"added", "Add"},
      {"superseded", "Supersede with"},
      {"archived", "Archive"},
      {"undone", "Undo a change to"},
      {"duplicate", ""},
      {"discarded", ""},
  });
  if (step.operation == kWithdrawal) return "Withdraw";
  const auto known = std::ranges::find(kVerbs, step.outcome, [](const auto& one) { return one.first; });
  return known == kVerbs.end() ? "Update" : known->second;
}

std::vector<const Step*> changing_steps(const CommitMetadata& metadata) {
  std::vector<const Step*> steps;
  for (const Step& step : metadata.steps) {
    if (!verb_for(step).empty()) steps.push_back(&step);
  }
  return steps;
}

/// One line in which a forge finds no mention, issue or instruction such as `[skip ci]`.
std::string as_plain_line(std::string text) {
  static const RE2 spaces(R"([\pC\pZ]+)"), mention(R"((^|\W)@+)"), issue(R"([#!]+(\d))"), brackets(R"([\[\]]+)");
  RE2::GlobalReplace(&text, mention, R"(\1)");
  RE2::GlobalReplace(&text, issue, R"( \1)");
  RE2::GlobalReplace(&text, brackets, " ");
  RE2::GlobalReplace(&text, spaces, " ");
  return std::string(trim(text));
}

bool is_in_name(const std::string& headline, const std::string& path) {
  return !headline.empty() && Path(path).filename().string().starts_with(file_stem(headline));
}

std::string name_in_subject(const Step& step, const std::string& headline) {
  if (step.path.empty()) return "a record";
  if (is_in_name(headline, step.path)) return fmt("\"{}\"", headline);
  const bool is_own_file = step.id == step.path || is_named_after(step.path, step.id);
  std::string name = as_plain_line(is_own_file ? Path(step.path).stem() : Path(step.path).filename());
  std::erase(name, '"');
  return is_own_file ? name : "a record in " + name;
}

}  // namespace

std::string headline_of(const CommitMetadata& metadata, std::span<const Edit> edits) {
  const auto steps = changing_steps(metadata);
  const auto edit = steps.empty() ? edits.end() : std::ranges::find(edits, steps.front()->id, &Edit::id);
  if (edit == edits.end() || (!edit->after && !edit->before)) return "";
  const std::string_view text = trim(naming_text((edit->after ? edit->after : edit->before)->record));
  const std::string line = as_plain_line(std::string(truncate(text, 1'000)));
  // The file's name may end a word earlier.
  for (std::string_view start = truncate(line, kMaxHeadlineBytes); !start.empty();) {
    const bool is_cut = start.size() < line.size();
    const size_t space = line.rfind(' ', start.size());
    if (is_cut && space != line.npos && space >= kMaxHeadlineBytes / 2) start = start.substr(0, space);
    std::string headline = fmt("{}{}", start, is_cut ? "…" : "");
    if (is_in_name(headline, steps.front()->path)) return headline;
    start = start.size() > kMaxHeadlineBytes / 2 ? truncate(start, start.size() - 1) : "";
  }
  return "";
}

std::string subject_of(const CommitMetadata& metadata) {
  const auto steps = changing_steps(metadata);
  if (steps.empty()) return "Confirm what is already saved";
  const std::string_view verb = verb_for(*steps.front());
  std::string first = fmt("{} {}", verb, name_in_subject(*steps.front(), metadata.headline));
  if (steps.size() == 1) return first;
  const bool are_alike = std::ranges::all_of(steps, [&](const Step* step) { return verb_for(*step) == verb; });
  return fmt("{}{} {} more", first, are_alike ? " and" : ", and change", steps.size() - 1);
}

std::string headline_in(std::string_view subject) {
  const size_t open = subject.find('"'), close = subject.rfind('"');
  return open == close ? "" : std::string(subject.substr(open + 1, close - open - 1));
}

}  // namespace memoor::vault
