// `memoor import` and `memoor export`.

#include "api/checkout_header.hpp"
#include "cli/commands.hpp"
#include "importers/import.hpp"
#include "platform/this_process.hpp"

namespace memoor::cli {
namespace {

constexpr size_t kSampleColumns = 100;

std::string memories(size_t count) { return fmt("{} {}", count, count == 1 ? "memory" : "memories"); }

std::string describe_counts(const Json& counts, bool dry_run) {
  const auto part = [&](const char* name, std::string_view words) {
    return count_of(counts, name) == 0 ? "" : fmt(", {} {}", count_of(counts, name), words);
  };
  return fmt("{} {}{}{}{}", dry_run ? "Would add" : "Added", memories(count_of(counts, "added")),
             part("pending", dry_run ? "to propose" : "waiting for approval"), part("present", "already here"),
             part("skipped", "skipped"));
}

void explain_personal(const Json& report, bool are_opened) {
  const size_t count = count_of(report, "personal");
  if (count == 0) return;
  const bool dry_run = member(report, "dry_run") == true;
  if (are_opened) {
    print(fmt("With health or money details, and open to clients like the rest: {}.", memories(count)));
    return;
  }
  print(
      fmt("{} private (sensitive) for health or money details: {}.", dry_run ? "Would keep" : "Kept", memories(count)));
  eprint(dry_run
             ? "--open-personal opens them to clients like the rest."
             : "Clients do not see them unless their ceiling allows it. To open them, undo the import and repeat it "
               "with --open-personal.");
}

void print_turns_report(const Json& report) {
  const Json& turns = member(report, "turns");
  const auto part = [](const Json& counts, const char* name, std::string_view words) {
    return count_of(counts, name) == 0 ? "" : fmt(", {} {}", count_of(counts, name), words);
  };
  print(fmt("{} {} of past work{}{}{} (format: {}).", member(report, "dry_run") == true ? "Would keep" : "Kept",
            counted(count_of(turns, "added"), "turn"), part(turns, "present", "seen before"),
            part(turns, "expired", "older than the retention"), part(turns, "turned_off", "not to be kept"),
            cell(report, "format")));
  if (const size_t count = count_of(report, "skipped")) print(fmt("Skipped: {}.", counted(count, "file")));
  if (const size_t count = count_of(turns, "personal"))
    print(fmt("Closed to clients for health or money details: {}.", counted(count, "turn")));
  if (const size_t count = count_of(turns, "proposals"))
    print(fmt("Corrections in it gave {}. See `memoor review`.", counted(count, "proposal")));
  eprint("`memoor sessions search` finds it, and `memoor sessions forget` deletes it.");
}

void print_report(const Json& report, bool opens_personal) {
  if (report.contains("turns")) return print_turns_report(report);
  const bool dry_run = member(report, "dry_run") == true;
  const Json& sample = member(report, "sample");
  if (dry_run) {
    for (const Json& text : sample) print("+ " + shorten(sanitize_line(text.get<std::string>()), kSampleColumns));
    if (count_of(report, "added") + count_of(report, "pending") > sample.size()) print("+ …");
  }
  print(fmt("{} (format: {}).", describe_counts(report, dry_run), cell(report, "format")));
  explain_personal(report, opens_personal);
  if (const size_t count = count_of(report, "unread_conversations")) {
    eprint(fmt("Conversations and their documents were left out: {}. --conversations keeps them in sessions/.", count));
  }
  if (const size_t count = count_of(report, "unread_files")) {
    eprint(fmt("Not read: {} of other kinds ({}{}).", counted(count, "file"), cell(report, "unread_names"),
               count > member(report, "unread_names").size() ? ", …" : ""));
  }
  if (!member(report, "users").empty()) {
    eprint(
        fmt("Some are kept for the user they name ({}), and a search needs --user to find them. To make them yours, "
            "import with --user {}.",
            cell(report, "users"), kDefaultUser));
  }
  const size_t transactions = count_of(report, "added") > 0 ? member(report, "transactions").size() : 0;
  if (transactions == 1) eprint(fmt("To take it back: memoor undo {}", cell(report, "transactions")));
  if (transactions > 1) {
    eprint(fmt("That was {} transactions, which `memoor log` lists and `memoor undo` takes back.", transactions));
  }
}

Result<> import_path(const Context& context) {
  const std::string typed = context.arguments.text("PATH");
  std::error_code ignored;
  std::optional<importers::Spool> spool;
  if (typed == "-") {
    if (is_terminal(kStandardInput)) eprint("Paste the list, then press Enter and Ctrl-D.");
    spool = TRY(importers::Spool::from(kStandardInput, "standard input"));
  } else if (std::filesystem::is_fifo(typed, ignored)) {
    const Descriptor pipe = TRY(open_for_reading(typed));
    spool = TRY(importers::Spool::from(pipe.get(), typed));
  }
  const auto source = TRY(spool ? importers::Source::open(spool->path(), "input", false)
                                : importers::Source::open(typed, Path(typed).filename(), true));

  const bool as_json = context.arguments.has("--json"), dry_run = context.arguments.has("--dry-run");
  Json events = {{"skipped", Json::array()}, {"warning", Json::array()}, {"personal", Json::array()}};
  Progress progress;
  const auto on_event = [&](Json event) -> Result<> {
    const std::string kind = text_of(event, "event");
    if (kind == "progress") {
      progress.show(describe_counts(event, dry_run), count_of(event, "done"), count_of(event, "total"));
    } else if (as_json) {
      event.erase("event");
      events[kind].push_back(std::move(event));
    } else {
      const bool is_personal = kind == "personal";
      progress.clear();
      print(fmt("{} {}: {}", styled(Style::yellow, is_personal ? cell(event, "topic") : kind), cell(event, "where"),
                is_personal ? shorten(cell(event, "excerpt"), kSampleColumns) : cell(event, "cause")));
    }
    return {};
  };
  Json report =
      TRY(importers::run_import(source, context.arguments.request(), import_callbacks(context.connection, on_event)));
  progress.clear();
  report.erase("event");
  report["skipped_items"] = std::move(events["skipped"]);
  report["warnings"] = std::move(events["warning"]);
  report["personal_items"] = std::move(events["personal"]);
  TRY(present(context, report, [&](const Json&) { print_report(report, context.arguments.has("--open-personal")); }));
  if (report.contains("error")) {
    Error error = error_in(report);
    error.hint = trim(error.hint + " Running the import again adds only what is missing.");
    return std::unexpected(std::move(error));
  }
  const size_t taken = count_of(report, "added") + count_of(report, "pending") + count_of(report, "present");
  if (report.contains("no_memories")) {
    constexpr const char* kHowToPaste = "Then run `memoor import -`, and paste it.";
    if (taken == 0) return fail(Code::invalid_request, text_of(report, "no_memories"), kHowToPaste);
    warn(fmt("{} {}", text_of(report, "no_memories"), kHowToPaste));
  }
  if (taken == 0 && !report.contains("turns") && count_of(report, "skipped") > 0)
    return fail(Code::invalid_request, "Every item was skipped.");
  return {};
}

using TakeLines = std::function<Result<>(std::string_view lines)>;

/// Passes a reply on in whole lines, as it arrives.
Result<> stream(Connection& connection, std::string_view route, const Json& query, const TakeLines& take) {
  std::string partial_line;
  bool has_begun = false;
  http::Call call{.url = with_query(route, query)};
  call.begin = [&](const http::Reply&) -> Result<> {
    if (std::exchange(has_begun, true)) return fail(Code::unavailable, "The export was cut short.", "Run it again.");
    return {};
  };
  call.receive = [&](int, std::string_view piece) -> Result<> {
    const size_t end = piece.rfind('\n') + 1;
    if (end > 0) TRY(take(std::exchange(partial_line, {}).append(piece.substr(0, end))));
    partial_line += piece.substr(end);
    return {};
  };
  const http::Reply reply = TRY(connection.send(std::move(call)));
  if (reply.status / 100 == 2 && partial_line.empty()) return {};
  if (Error error = error_in(parse_json(reply.body).value_or(Json())); !error.message.empty()) {
    return std::unexpected(std::move(error));
  }
  return fail(Code::upstream_failed, "The server did not answer with an export.", "Check --url.");
}

Result<> write_pages(const Context& context, const Json& query, const Path& folder) {
  constexpr std::string_view kStart = "# Memory: ";
  std::vector<std::pair<Path, std::string>> pages;
  // Notes are quoted, so only a page's own first line can start like this.
  TRY(stream(context.connection, "/v1/export/markdown", query, [&](std::string_view lines) -> Result<> {
    for (const std::string_view line : split(lines.substr(0, lines.size() - 1), '\n')) {
      if (line.starts_with(kStart))
        pages.emplace_back(folder / (TRY(parse_domain(line.substr(kStart.size()))) + ".md"), "");
      if (!pages.empty()) pages.back().second.append(line).append("\n");
    }
    return {};
  }));
  for (const auto& [path, text] : pages) {
    const auto old = TRY(read_file(path));
    if (!old || old->starts_with(kStart)) continue;
    return fail(Code::already_exists, fmt("{} is not an earlier export, so nothing was written.", path.string()),
                "Choose an empty folder.");
  }
  if (pages.empty()) eprint("No memory matches.");
  for (const auto& [path, text] : pages) {
    TRY(make_folders(folder));
    TRY(write_file(path, text));
    print(sanitize_line(path.string()));
  }
  return {};
}

Result<> export_records(const Context& context) {
  const std::string format = ascii_lower(context.arguments.find("--format").value_or("jsonl"));
  const bool as_pages = format == "markdown" || format == "md";
  if (!as_pages && format != "jsonl") {
    return fail(Code::invalid_request, fmt("There is no format {}.", quote(format)), "Use jsonl or markdown.");
  }
  const Json query = context.arguments.request();
  if (const auto folder = context.arguments.find("--out")) {
    if (as_pages) return write_pages(context, query, *folder);
    return fail(Code::invalid_request, "--out is the folder for --format markdown.",
                "For JSON lines, run: memoor export > memories.jsonl");
  }
  return stream(context.connection, as_pages ? "/v1/export/markdown" : "/v1/export", query,
                [&](std::string_view lines) {
                  lines.remove_suffix(1);
                  print(as_pages ? sanitize(lines) : sanitize_json(lines));
                  return flush_output();
                });
}

}  // namespace

importers::Callbacks import_callbacks(Connection& connection, std::function<Result<>(const Json&)> on_event) {
  return {
      [&](const Json& request) { return connection.post("/v1/import", request); }, std::move(on_event),
      [&](const Json& request) { return connection.post("/v1/sessions/import", request); },
      [&](const Checkout& checkout) {
        return connection.json_of(
            {.url = "/v1/project", .headers = {{std::string(api::kCheckoutHeader), api::write_checkout(checkout)}}});
      }};
}

std::vector<Command> transfer_commands() {
  return {
      {.name = "import",
       .summary = "Add memories from another tool's export, notes, a pasted list, or coding agents' files",
       .operands = {"PATH"},
       .options = {{"--format", "NAME",
                    "memoor, mem0, openmemory, mcp, basic-memory, chatgpt, claude, markdown, list, instructions, "
                    "claude-code, codex or gemini-cli; by default detected",
                    "format"},
                   {"--conversations", "", "Also keep whole conversations, in sessions/", "conversations"},
                   {"--scope", "SCOPE", "Put everything in this scope", "scope"},
                   {"--domain", "NAME", "Put everything but conversations in this domain", "domain"},
                   {"--user", "ID", "Make everything this user's", "user_id"},
                   {"--privacy", "LEVEL", "Make everything at least this private", "privacy"},
                   {"--open-personal", "",
                    "Open health and money details to clients too; by default they become sensitive", "open_personal"},
                   {"--dry-run", "", "Say what would be added and skipped, and change nothing", "dry_run"}},
       .examples = "memoor import chatgpt-export.zip --dry-run\nmemoor import ~/journal --privacy sensitive\n"
                   "memoor import -\nmemoor import CLAUDE.md\nmemoor import ~/.claude/projects",
       .run = import_path},
      {.name = "export",
       .takes_json = false,
       .summary = "Print every memory as JSON lines, or write Markdown pages for a chat",
       .options =
           filters_and({{"--format", "NAME", "jsonl, which has everything; or markdown, which stops at internal"},
                        {"--out", "FOLDER", "With markdown: write a file for each domain there"},
                        {"--json", "", "Print errors as JSON too"}}),
       .examples = "memoor export > memories.jsonl\nmemoor export --format markdown --out pages",
       .run = export_records},
  };
}

}  // namespace memoor::cli
