#include "vault/commit_metadata.hpp"

#include <algorithm>
#include <array>

#include "support/fields.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "vault/commit_subject.hpp"

namespace memoor::vault {
namespace {

constexpr int kFormat = 1;

constexpr auto kTrailers = std::to_array<std::pair<std::string_view, std::string CommitMetadata::*>>({
    {"Transaction", &CommitMetadata::transaction},
    {"Client", &CommitMetadata::client},
    {"Request", &CommitMetadata::fingerprint},
    {"Approved-By", &CommitMetadata::approved_by},
    {"Undoes", &CommitMetadata::undoes},
    {"Rejected-Because", &CommitMetadata::rejection},
});

constexpr auto kStepMembers = std::to_array<std::pair<std::string_view, std::string Step::*>>({
    {"operation", &Step::operation},
    {"id", &Step::id},
    {"outcome", &Step::outcome},
    {"path", &Step::path},
    {"source", &Step::source},
    {"reason", &Step::reason},
    {"origin", &Step::origin},
});

std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return letter >= 0 && letter < ' '; }, ' ');
  return text;
}

std::string trailer(std::string_view name, const std::string& value) {
  return fmt("{}{}: {}\n", kTrailerPrefix, name, one_line(value));
}

std::string write_step(const Step& step) {
  Json json;
  for (const auto& [name, member] : kStepMembers) {
    if (!(step.*member).empty()) json[name] = step.*member;
  }
  if (!step.others.empty()) json["others"] = step.others;
  for (const auto& [id, similarity] : step.related) json["related"][id] = similarity;
  return dump(json);
}

std::optional<Step> read_step(std::string_view text) {
  const auto json = parse_json(text);
  if (!json || !json->is_object()) return std::nullopt;
  Step step;
  Fields fields(*json);
  for (const auto& [name, member] : kStepMembers) step.*member = fields.text(name).value_or("");
  step.others = fields.list("others").value_or(step.others);
  if (const Json* related = fields.json("related"); related != nullptr && related->is_object()) {
    for (auto one = related->begin(); one != related->end(); ++one) {
      if (one->is_number()) step.related.emplace_back(one.key(), one->get<double>());
    }
  }
  return step;
}

}  // namespace

std::string plain_message(std::string_view subject) {
  return fmt("{}\n\n{}", subject, trailer("Format", std::to_string(kFormat)));
}

std::string commit_message(const CommitMetadata& metadata) {
  std::string heading = one_line(subject_of(metadata));
  const std::string& reason = metadata.steps.front().reason;
  if (!reason.empty() && metadata.steps.back().reason == reason) heading += "\n\nReason: " + one_line(reason);
  std::string message = plain_message(heading);
  for (const auto& [name, member] : kTrailers) {
    if (!(metadata.*member).empty()) message += trailer(name, metadata.*member);
  }
  if (metadata.is_list) message += trailer("List", "true");
  for (const Step& step : metadata.steps) message += trailer("Step", write_step(step));
  return message;
}

std::optional<CommitMetadata> parse_commit_metadata(std::string_view message) {
  CommitMetadata metadata{.headline = headline_in(message.substr(0, message.find('\n')))};
  for (std::string_view line : split(message, '\n')) {
    const size_t colon = line.find(": ");
    if (!line.starts_with(kTrailerPrefix) || colon == std::string_view::npos) continue;
    const auto name = line.substr(kTrailerPrefix.size(), colon - kTrailerPrefix.size());
    const auto value = trim(line.substr(colon + 2));
    for (const auto& [known, member] : kTrailers) {
      if (name == known) metadata.*member = value;
    }
    if (name == "List") metadata.is_list = true;
    if (auto step = name == "Step" ? read_step(value) : std::nullopt) metadata.steps.push_back(*std::move(step));
  }
  if (metadata.transaction.empty() || metadata.steps.empty()) return std::nullopt;
  return metadata;
}

}  // namespace memoor::vault
