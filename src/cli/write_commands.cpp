#include <algorithm>

#include "cli/commands.hpp"
#include "cli/model.hpp"
#include "platform/this_process.hpp"
#include "record/request_file.hpp"
#include "support/bad_characters.hpp"

namespace memoor::cli {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMaxInputBytes = 32 * 1024 * 1024;

std::string input_name(const std::string& file) { return file == "-" ? "standard input" : file; }

/// A background process that has just started must load its model, or it would miss a similar record.
Result<> wait_for_model(Connection& connection) {
  if (!connection.is_served()) TRY(wait_for_index(connection, 3s));
  return {};
}

Result<> add(const Context& context) {
  Json request = context.arguments.request();
  const std::string text = context.arguments.text("TEXT");
  request["content"] = text == "-" ? TRY(read_input(text)) : text;
  TRY(wait_for_model(context.connection));
  const Json receipt = TRY(context.connection.write("POST", "/v1/memory", request));
  // A plain addition needs no diff, but a change to an older record does.
  return present_receipts(context, receipt,
                          member(receipt, "outcome") == "added" ? diffs_if_dry_run(context) : Diffs::shown);
}

Result<> change(const Context& context) {
  const Json current = TRY(context.connection.get(TRY(memory_route(context))));
  const std::string text = context.arguments.text("TEXT");
  Json request = {{"operation", context.arguments.has("--correct") ? "UPDATE" : "SUPERSEDE"},
                  {"record_id", member(current, "id")},
                  {"domain", member(current, "domain")},
                  {"expected_revision", member(current, "revision")},
                  {"source", "command line"},
                  {"reason", "Changed from the command line"}};
  request["content"] = text == "-" ? TRY(read_input(text)) : text;
  request.update(context.arguments.request());
  return present_receipts(context, TRY(context.connection.write("POST", "/v1/transactions", request)), Diffs::shown);
}

bool has_idempotency_key(const Json& request) {
  const Json& list = request.is_array() ? request : member(request, "transactions");
  return request.contains("id") ||
         std::any_of(list.begin(), list.end(), [](const Json& one) { return one.contains("id"); });
}

Result<Json> read_transactions(const Context& context) {
  const std::string file = context.arguments.text("FILE");
  auto request = parse_pasted_json(TRY(read_input(file)));
  if (!request) {
    return fail(request.error().code, fmt("In {}: {}", input_name(file), request.error().message),
                request.error().hint);
  }
  if (request->is_array()) request = Json{{"transactions", *std::move(request)}};
  if (request->is_object()) request->update(context.arguments.request());
  return request;
}

Result<Json> send_transactions(Connection& connection, const Json& request) {
  TRY(wait_for_model(connection));
  Progress progress;
  progress.show("Applying…");
  return has_idempotency_key(request) ? connection.post("/v1/transactions", request)
                                      : connection.write("POST", "/v1/transactions", request);
}

Result<> apply(const Context& context) {
  const Json request = TRY(read_transactions(context));
  return present_receipts(context, TRY(send_transactions(context.connection, request)), Diffs::shown);
}

Result<> forget(const Context& context) {
  Json request = context.arguments.request();
  const auto id = context.arguments.find("ID");
  const bool filtered = request.size() > request.count("reason") + request.count("dry_run");
  if (id.has_value() == filtered) {
    return fail(Code::invalid_request, "Give either one memory's id, or a filter such as --scope.",
                "`memoor list` shows ids, and `memoor forget --help` the filters.");
  }
  const Json receipts = TRY(id ? context.connection.write("DELETE", TRY(memory_route(context)), request)
                               : context.connection.write("POST", "/v1/bulk/archive", request));
  return present_receipts(context, receipts, id ? diffs_if_dry_run(context) : Diffs::hidden);
}

Result<> merge_scopes(const Context& context) {
  Json request = context.arguments.request();
  request["from"] = context.arguments.text("FROM");
  request["into"] = context.arguments.text("INTO");
  return present_receipts(context, TRY(context.connection.write("POST", "/v1/bulk/merge-scopes", request)),
                          Diffs::hidden);
}

}  // namespace

Result<std::string> read_input(const std::string& file) {
  const auto opened = file == "-" ? Descriptor() : open_for_reading(file);
  if (!opened) return fail(Code::invalid_request, opened.error().message);
  std::string text = TRY(read_all(*opened ? opened->get() : kStandardInput, input_name(file), kMaxInputBytes));
  if (is_unreadable(text)) {
    const auto line = std::ranges::count(std::string_view(text).substr(0, find_bad_character(text)), '\n') + 1;
    return fail(Code::invalid_request, fmt("Line {} of {} is not UTF-8.", line, input_name(file)),
                "Save it as UTF-8 and try again.");
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return repair_text(std::move(text));
}

std::vector<Command> write_commands() {
  return {
      {.name = "add",
       .summary = "Save a memory; - reads its text from standard input",
       .operands = {"TEXT..."},
       .options = {{"--scope", "SCOPE", "global (the default), user or project:NAME", "scope"},
                   {"--domain", "NAME", "Where it belongs; see `memoor domains`", "domain"},
                   {"--kind", "KIND", "fact (the default) or preference", "kind"},
                   {"--source", "TEXT", "Where it comes from", "source"},
                   {"--id", "ID", "The id to give it", "id"},
                   {"--title", "TEXT", "A title", "title"},
                   {"--tags", "TAG,...", "Tags to find it by", "tags"},
                   {"--aliases", "NAME,...", "Other names to find it by", "aliases"},
                   {"--importance", "0..1", "Its weight in search (0.5)", "importance"},
                   {"--pinned", "", "Put it in the profile, and never expire or replace it automatically", "pinned"},
                   {"--privacy", "LEVEL", "public, internal (the default), sensitive or no-upload", "privacy"},
                   {"--confidence", "LEVEL", "inferred, stated (the default) or verified", "confidence"},
                   {"--status", "STATUS", "current (the default), proposed, unverified or executed", "status"},
                   {"--recorded-at", "DATE", "When it was learnt, if not now", "recorded_at"},
                   {"--effective-at", "DATE", "When it begins to hold", "effective_at"},
                   {"--expire-at", "DATE", "When it stops holding", "expire_at"},
                   {"--ttl", "SPAN", "Let it expire after this long, such as 30d", "ttl"},
                   {"--user", "ID", "Whose memory it is", "user_id"},
                   {"--target", "PAGE", "Write it into this page, such as domains/projects.md", "target"},
                   {"--on-similar", "ACTION", "If a close one exists: auto, keep, supersede or append", "on_similar"},
                   kReasonOption,
                   kDryRunOption},
       .examples = "memoor add \"The Alpha deadline is 2026-10-15\" --source \"planning meeting\"\n"
                   "memoor add 代码里统一用双引号 --kind preference --scope project:site\n"
                   "memoor add - --ttl 30d < note.txt",
       .run = add},
      {.name = "change",
       .summary = "Give a memory new text, and keep the old as superseded; - reads standard input",
       .operands = {"ID", "TEXT..."},
       .options = {{"--correct", "", "The old text was a mistake: replace it in place"},
                   {"--source", "TEXT", "Where the new text comes from", "source"},
                   kReasonOption,
                   kDryRunOption},
       .examples = "memoor change alpha-deadline \"The Alpha deadline is 2026-10-22\" --source \"status call\"",
       .run = change},
      {.name = "apply",
       .summary = "Apply a JSON transaction, or a list of them as one; - reads standard input",
       .operands = {"FILE"},
       .options = {kDryRunOption},
       .examples =
           "memoor apply change.json --dry-run\n"
           "memoor apply - <<'END'\n"
           "{\"operation\": \"SUPERSEDE\", \"domain\": \"projects\", \"record_id\": \"project-alpha-deadline\",\n"
           " \"new_value\": \"2026-10-22\", \"source\": \"meeting\", \"reason\": \"moved\", "
           "\"expected_revision\": \"8f21c4a\"}\n"
           "END",
       .run = apply},
      {.name = "forget",
       .summary = "Archive one memory, or all that match a filter",
       .operands = {"[ID]"},
       .options = {{"--scope", "SCOPE", "All in this scope", "scope"},
                   {"--domain", "NAME", "All in this domain", "domain"},
                   {"--tag", "TAG", "All with this tag", "tag"},
                   {"--client", "NAME", "All that this client wrote", "client"},
                   {"--source", "TEXT", "All from this source", "source"},
                   {"--user", "ID", "All of this user's", "user_id"},
                   {"--status", "STATUS", "All with this status", "status"},
                   {"--before", "DATE", "All recorded before then", "before"},
                   {"--include-pinned", "", "Let the filter take pinned memories too", "include_pinned"},
                   kReasonOption,
                   kDryRunOption},
       .examples =
           "memoor forget project-alpha-deadline\nmemoor forget --scope project:old --before 2026-01-01 --dry-run",
       .run = forget},
      {.name = "scope", .summary = "Merge one scope into another"},
      {.name = "scope merge",
       .summary = "Move every memory of one scope into another, as one transaction",
       .operands = {"FROM", "INTO"},
       .options = {kReasonOption, kDryRunOption},
       .examples = "memoor scope merge project:lantern-app project:lantern",
       .run = merge_scopes},
  };
}

}  // namespace memoor::cli
