#include "record/request_file.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "record/layout.hpp"
#include "record/markdown.hpp"
#include "record/withholding.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/sentences.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// The JSON in a text, with each line where it was.
Result<std::string> json_in(Lines lines) {
  std::string whole, fenced;
  size_t fences = 0;
  for (const std::string_view line : lines) {
    const bool is_fence = trim(line).starts_with("```");
    if (is_fence) ++fences;
    whole.append(line).push_back('\n');
    fenced.append(!is_fence && fences == 1 ? line : "").push_back('\n');
  }
  if (fences > 2) {
    return fail(Code::invalid_request, "The file has more than one code block.",
                "Put the transactions in one JSON list, or each in a file of its own.");
  }
  std::string json = fences == 0 ? std::move(whole) : std::move(fenced);
  json.erase(json.find_last_not_of(" \t\n") + 1);
  if (json.empty()) return fail(Code::invalid_request, "The file holds no transaction.", "Write one as JSON.");
  return json;
}

Result<RequestFile> read_request(std::string_view text) {
  RequestFile request{.body = TRY(parse_pasted_json(text))};
  const Submission& submission = request.submission = TRY(read_submission({}, request.body));
  if (submission.dry_run) {
    return fail(Code::invalid_request, "A file in the inbox cannot have `dry_run`.",
                "Take it out: the file only becomes a proposal, whose diff you see before you approve it.");
  }
  if (request.body.is_object()) request.body.erase("id");
  request.transaction = "inbox-" + sha256(submission.fingerprint + submission.key).substr(0, 16);
  return request;
}

/// Where item `number` of a list starts, if the list is the outermost one and its items are objects.
size_t start_of_item(std::string_view text, size_t number) {
  bool is_quoted = false;
  int depth = 0;
  for (size_t at = text.find('[', text.contains("```") ? text.find("```") : 0); at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && text[at] == '}') {
      --depth;
    } else if (!is_quoted && text[at] == '{' && depth++ == 0 && --number == 0) {
      return at;
    }
  }
  return 0;
}

}  // namespace

Result<Json> parse_pasted_json(std::string_view text) { return parse_json(TRY(json_in(split_lines(text)))); }

Problem problem_from(const std::string& path, std::string_view text, const Error& error) {
  static const RE2 line(R"(^(?:The JSON is not valid at|POLICY\.md,) line (\d+))"), item(R"(^Item (\d+) of)");
  static const RE2 key(R"re([`"](\w+)[`"])re");
  Problem problem{path, 1, sentences_of(error)};
  if (RE2::PartialMatch(error.message, line, &problem.line)) return problem;

  size_t number = 0, begin = 0, end = 0;
  if (RE2::PartialMatch(error.message, item, &number)) {
    begin = start_of_item(text, number);
    end = start_of_item(text, number + 1);
  }
  std::string name;
  const size_t at = RE2::PartialMatch(error.message, key, &name)
                        ? text.substr(0, end > begin ? end : text.size()).find(fmt("\"{}\"", name), begin)
                        : std::string_view::npos;
  problem.line = line_at(text, at == std::string_view::npos ? begin : at);
  return problem;
}

std::expected<RequestFile, Problem> read_request_file(const std::string& path, std::string_view text) {
  const auto refuse = [&](int line, std::string message) {
    return std::unexpected(Problem{path, line, std::move(message)});
  };
  const std::string name = ascii_lower(path);
  if (!name.ends_with(".json") && !name.ends_with(".md") && !name.ends_with(".txt")) {
    return refuse(1, "Only `.json`, `.md` and `.txt` files are read in the inbox. Rename or remove it.");
  }
  if (const auto line = first_unreadable_line(text))
    return refuse(*line, "The file is not UTF-8 text. Save it as UTF-8.");
  if (auto secret = secret_in(path, text)) return std::unexpected(*std::move(secret));
  auto request = read_request(text);
  if (!request) return std::unexpected(problem_from(path, text, request.error()));
  return *std::move(request);
}

Privacy privacy_of(const RequestFile& request, std::string_view text, const Policy& policy) {
  Privacy level = privacy_asked_in(text);
  for (const Transaction& one : request.submission.transactions) {
    const Record record{.domain = one.fields.domain.value_or(one.target_domain),
                        .privacy = one.fields.privacy.value_or(Privacy::open)};
    const std::string page = one.target.empty() ? folder_of_domain(record.domain) + "/new.md" : one.target;
    level = std::max(level, place(record, page, policy).privacy);
  }
  return level;
}

}  // namespace memoor
