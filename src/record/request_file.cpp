#include "record/request_file.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "record/file_names.hpp"
#include "record/git_exclusion.hpp"
#include "record/layout.hpp"
#include "record/submission.hpp"
#include "support/bad_characters.hpp"
#include "support/crypto.hpp"
#include "support/json_scanner.hpp"
#include "support/text.hpp"
#include "text/code_fences.hpp"

namespace memoor {
namespace {

/// The lines inside the text's one code block, or all lines if it has none. A pasted chat may indent its fences or
/// close them badly. No line of JSON looks like a fence, so any second fence of the same character ends the block.
Result<LineRange> find_json_lines(Lines lines) {
  std::vector<size_t> backticks, tildes;
  for (size_t at = 0; at < lines.size(); ++at) {
    if (const auto fence = read_fence(trim(lines[at]))) (fence->marks[0] == '`' ? backticks : tildes).push_back(at);
  }
  const std::vector<size_t>& fences = backticks.empty() ? tildes : backticks;
  if (fences.size() > 2) {
    return fail(Code::invalid_request, msg("inbox.several_blocks", "The file has more than one code block."),
                msg("inbox.use_one_list", "Put the transactions in one JSON list, or each in a file of its own."));
  }
  return LineRange{fences.empty() ? 0 : fences[0] + 1, fences.size() == 2 ? fences[1] : lines.size()};
}

Result<RequestFile> read_request(std::string_view text) {
  RequestFile request;
  const Submission& submission = request.submission = TRY(read_submission({}, TRY(parse_pasted_json(text))));
  if (submission.dry_run) {
    return fail(Code::invalid_request, msg("inbox.dry_run", "A file in the inbox cannot have `dry_run`."),
                msg("inbox.remove_dry_run",
                    "Take it out: the file only becomes a proposal, whose diff you see before you approve it."));
  }
  request.transaction = "inbox-" + sha256(submission.fingerprint + submission.key).substr(0, 16);
  return request;
}

/// The bytes of transaction `number`, counted from 1, or the whole text if it has no such transaction.
std::string_view find_transaction(std::string_view text, size_t number) {
  const auto lines = split_lines(text);
  const std::string_view json = trim(text_of(find_json_lines(lines).value_or(LineRange()).of(lines)));
  const JsonNode root = scan_json(json, json.starts_with('[') ? '[' : '{', {.kept_depth = 2}).value_or(JsonNode());
  const auto& items = (root.is_array() ? root : root["transactions"]).children;
  return number >= 1 && number <= items.size() ? items[number - 1].bytes : text;
}

}  // namespace

Result<Json> parse_pasted_json(std::string_view text) {
  const auto lines = split_lines(text);
  const LineRange range = TRY(find_json_lines(lines));
  // Empty lines take the place of the text above, so that an error has the right line number.
  std::string json = std::string(range.first, '\n') + join(range.of(lines), "\n");
  json.erase(json.find_last_not_of(" \t\n") + 1);
  if (json.empty())
    return fail(Code::invalid_request, msg("inbox.no_transaction", "The file holds no transaction."),
                msg("inbox.write_json", "Write one as JSON."));
  return parse_json(json);
}

Problem problem_from(const std::string& path, std::string_view text, const Error& error) {
  static const RE2 line(R"(^(?:The JSON is not valid at|POLICY\.md,) line (\d+))"), item(R"(^Item (\d+) of)");
  static const RE2 key(R"re([`"](\w+)[`"])re");
  Problem problem{path, 1, message_with_hint(error)};
  if (RE2::PartialMatch(error.message, line, &problem.line)) return problem;

  size_t number = 0;
  const std::string_view part = RE2::PartialMatch(error.message, item, &number) ? find_transaction(text, number) : text;
  std::string name;
  const size_t at = RE2::PartialMatch(error.message, key, &name) ? part.find(fmt("\"{}\"", name)) : part.npos;
  problem.line = line_at(text, static_cast<size_t>(part.data() - text.data()) + (at == part.npos ? 0 : at));
  return problem;
}

std::expected<RequestFile, Problem> read_request_file(const std::string& path, std::string_view text) {
  const auto refuse = [&](int line, Message message) {
    return std::unexpected(Problem{path, line, std::move(message)});
  };
  const std::string name = ascii_lower(path);
  if (!name.ends_with(".json") && !name.ends_with(".md") && !name.ends_with(".txt")) {
    return refuse(1, msg("inbox.wrong_extension",
                         "Only `.json`, `.md` and `.txt` files are read in the inbox. Rename or remove it."));
  }
  if (const auto line = first_unreadable_line(text); line && is_unreadable(text))
    return refuse(*line, msg("inbox.not_utf8", "The file is not UTF-8 text. Save it as UTF-8."));
  if (auto secret = secret_problem(path, text)) return std::unexpected(*std::move(secret));
  auto request = read_request(text);
  if (!request) return std::unexpected(problem_from(path, text, request.error()));
  return *std::move(request);
}

Privacy privacy_of(const RequestFile& request, std::string_view text, const Policy& policy) {
  Privacy level = highest_privacy_marker(text);
  for (const Transaction& one : request.submission.transactions) {
    const Record record{.domain = one.fields.domain.value_or(one.target_domain),
                        .scope = one.fields.scope.value_or(""),
                        .privacy = one.fields.privacy.value_or(Privacy::open)};
    const std::string page = one.target.empty() ? folder_of_record(record) + "/new.md" : one.target;
    level = std::max(level, apply_policy(record, page, policy).privacy);
  }
  return level;
}

}  // namespace memoor
