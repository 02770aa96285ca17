#include "cli/commands.hpp"
#include "cli/model.hpp"
#include "git/signing.hpp"

namespace memoor::cli {
namespace {

using namespace std::chrono_literals;

void print_fact(std::string_view label, std::string_view value) {
  if (!value.empty()) print(fmt("{} {}", styled(Style::dim, fmt("{:9}", label)), value));
}

std::string describe_index(const Connection& connection, const Json& index) {
  const std::string state = cell(index, "state");
  if (state == "fresh") return styled(Style::green, state);
  return fmt("{}. {}", styled(Style::yellow, state), explain_index(connection, text_of(index, "detail")));
}

void print_sync(const Json& sync) {
  const std::string state = cell(sync, "state"), time = time_of(sync, "synced_at");
  if (!state.empty() && state != "off") {
    print_fact("Sync", join_dots({styled(state == "synced" ? Style::green : Style::yellow, state), cell(sync, "remote"),
                                  time.empty() ? "" : "last synced " + time, cell(sync, "detail")}));
  }
  const size_t open = count_of(sync, "pull_requests");
  print_fact("Forge", join_dots({open > 0 ? counted(open, "open pull request") : "", cell(sync, "forge_detail")}));
}

void print_status(const Connection& connection, const Json& status) {
  print_fact("Vault", cell(status, "vault"));
  if (const auto& owner = connection.owner()) {
    print_fact("Server", owner->is_server() ? fmt("{} (process {})", owner->url, owner->process)
                                            : "not running; `memoor serve` starts it");
  }
  if (member(status, "trust_local") == true) {
    print_fact("Access", "--trust-local is on: any program on this machine can read and write with no token");
  }
  print_fact("Revision", revision_of(status));
  print_fact("Records", cell(status, "records"));
  print_fact("Zone", cell(status, "timezone"));
  print_fact("Index", describe_index(connection, member(status, "index")));
  if (const size_t pending = count_of(status, "pending_transactions")) {
    print_fact("Review", counted(pending, "pending transaction") + "; see `memoor review`");
  }
  print_sync(member(status, "sync"));
  if (member(status, "unsigned_commits") == true) print_fact("Signing", git::kUnsignedNotice);
  if (member(status, "writes_paused") == true) print_fact("Writes", "paused; `memoor resume` allows them again");
  if (member(status, "adopted") == "held") {
    print_fact("Adopted", "its own notes are not committed, and nothing is pushed; POLICY.md says how to release them");
  }
  for (const Json& problem : member(status, "problems")) {
    std::string place = cell(problem, "path");
    if (const size_t line = count_of(problem, "line"); line > 0) place += fmt(", line {}", line);
    print_fact("Problem", (place.empty() ? "" : place + ": ") + cell(problem, "message"));
  }
}

Result<> present_status(const Context& context, std::chrono::seconds timeout) {
  return present(context, TRY(wait_for_index(context.connection, timeout)),
                 [&](const Json& reply) { print_status(context.connection, reply); });
}

Result<> status(const Context& context) {
  // Without the wait, a background process started for this command would always report that it is loading.
  return present_status(context, context.connection.is_served() ? 0s : 2s);
}

Result<> reindex(const Context& context) {
  Progress progress;
  progress.show("Reading the vault…");
  TRY(context.connection.post("/v1/reindex"));
  progress.clear();
  // A server finishes embedding by itself. A background process works only while this command waits.
  return present_status(context, context.connection.is_served() ? 10s : 24h);
}

void print_fetched(const Json& reply) {
  const std::string model = cell(reply, "folder");
  const std::string reranker = cell(reply, "reranker");
  if (!model.empty()) print(fmt("The model is ready in {}.", model));
  if (!reranker.empty()) print(fmt("The reranker is ready in {}.", reranker));
  if (model.empty() && reranker.empty()) print("There is nothing to fetch: the settings name no local model.");
}

Result<> fetch_model(const Context& context) {
  const ServiceOptions& options = context.settings.service;
  Json fetched = {{"folder", nullptr}};
  if (options.embedding.url.empty() && options.embedding.model != "none") {
    fetched["folder"] = TRY(download_model(options.embedding));
  }
  if (!options.rerank.empty()) fetched["reranker"] = TRY(download_reranker(options.rerank));
  return present(context, fetched, print_fetched);
}

void print_sync_report(const Json& report) {
  if (cell(report, "state") == "off") return print("Those lines no longer count as secrets. No remote is set.");
  const size_t received = count_of(report, "received"), sent = count_of(report, "sent");
  // The server also syncs by itself, and may have just done so.
  const std::string moved = received + sent == 0
                                ? "both have the same work"
                                : fmt("received {}, sent {}", counted(received, "commit"), counted(sent, "commit"));
  print(fmt("{} with {}: {}.", styled(Style::green, "Synced"), cell(report, "remote"), moved));
  if (const size_t conflicts = count_of(report, "conflicts"); conflicts > 0) {
    print(fmt("{} Both versions were kept; see `memoor review`.",
              styled(Style::yellow, counted(conflicts, "conflict") + ".")));
  }
  if (const size_t open = count_of(report, "pull_requests"); open > 0) print(counted(open, "open pull request") + ".");
  print_lines(member(report, "notes"));
}

Result<> run_sync(const Context& context) {
  const Json report = TRY(context.connection.post("/v1/sync", context.arguments.request()));
  TRY(present(context, report, print_sync_report));
  if (member(report, "state") == "failed") return fail(Code::upstream_failed, text_of(report, "detail"));
  const std::string problem = text_of(report, "forge_detail");
  return problem.empty() ? Result<>() : fail(Code::upstream_failed, "Pull requests are behind. " + problem);
}

void print_repair(const Json& report) {
  const size_t restored = count_of(report, "restored"), lost = count_of(report, "lost");
  print(fmt("{} No file was changed.",
            styled(Style::green, lost > 0 ? "The history is mended." : "The history is whole.")));
  if (restored > 0) print(fmt("Put back {}.", counted(restored, "lost object")));
  if (lost > 0) print(fmt("Found no copy of {}, so part of the history is gone.", counted(lost, "object")));
  if (const size_t rewritten = count_of(report, "rewritten"); rewritten > 0) {
    print(fmt("{} got a new id.", counted(rewritten, "commit")));
  }
  print_lines(member(report, "notes"));
}

Result<> repair(const Context& context) {
  return present(context, TRY(context.connection.post("/v1/repair")), print_repair);
}

constexpr size_t kTextColumns = 200;

std::string brief(const Json& object, std::string_view name) { return shorten(cell(object, name), kTextColumns); }

void print_finding(const Json& finding) {
  print(fmt("{}  {}  {}", styled(Style::bold, cell(finding, "id")), styled(Style::yellow, cell(finding, "kind")),
            cell(finding, "summary")));
  for (const Json& memory : member(finding, "memories")) {
    print(fmt("    {} {}",
              styled(Style::dim,
                     join_dots({cell(memory, "id"), brief(memory, "title"), day_of(memory, "recorded_at")}) + ":"),
              brief(memory, "content")));
  }
  for (const Json& change : member(finding, "changes")) {
    const std::string after = brief(change, "after");
    print(fmt("      {} said: {}", cell(change, "id"), brief(change, "before")));
    print(after.empty() ? "      It no longer holds." : fmt("      Now: {}", after));
  }
  if (finding.contains("links")) print(fmt("      Not found: {}", brief(finding, "links")));
  const Json& proposal = member(finding, "proposal");
  for (const Json& step : member(proposal, "results")) {
    const Json& record = member(step, member(step, "after").is_object() ? "after" : "before");
    print(fmt("    {} {}", styled(Style::dim, join_dots({cell(proposal, "id"), cell(step, "operation")}) + ":"),
              brief(record, "content")));
  }
  print(fmt("    {}\n", styled(Style::green, "→ " + cell(finding, "remedy"))));
}

void print_findings(const Json& reply) {
  const Json &findings = member(reply, "findings"), &counts = member(reply, "counts");
  for (const Json& finding : findings) print_finding(finding);
  if (member(reply, "compared_by_meaning") == false) {
    warn(
        "Repeats in other words are found by the embedding model, which is off or has not read every record yet. "
        "`memoor status` says which.");
  }
  for (const Json& note : member(reply, "notes")) warn(sanitize_line(note.is_string() ? note.get<std::string>() : ""));
  if (const size_t drafts = member(reply, "proposals").size(); drafts > 0) {
    print(fmt("The chat model drafted {}. See `memoor review`.", counted(drafts, "proposal")));
  }
  Row kinds;
  size_t total = 0;
  for (auto kind = counts.begin(); counts.is_object() && kind != counts.end(); ++kind) {
    const size_t count = count_of(counts, kind.key());
    if (count > 0) kinds.push_back(fmt("{} {}", count, sanitize_line(kind.key())));
    total += count;
  }
  if (total == 0) return eprint("Nothing needs tidying.");
  print(fmt("{}: {}", counted(total, "finding"), join_dots(kinds)));
  if (!text_of(reply, "next_cursor").empty()) eprint("There are more. Add --all, or --kind KIND.");
  if (!findings.empty()) print("Nothing was changed. To decide: memoor tidy --apply ID, or memoor tidy --dismiss ID");
}

/// `all` means the findings of the last run, since the user has seen only those.
Result<Row> chosen_ids(const Context& context, const std::string& names) {
  Row ids;
  if (names == "all") {
    const Json listed = TRY(get_all_pages(context.connection, "/v1/tidy", context.arguments.request(), "findings"));
    for (const Json& finding : member(listed, "findings")) ids.push_back(text_of(finding, "id"));
    return ids;
  }
  for (const std::string_view id : split(names, ',')) {
    if (!trim(id).empty()) ids.emplace_back(trim(id));
  }
  if (ids.empty()) return fail(Code::invalid_request, "No finding is named.", "`memoor tidy` lists their ids.");
  return ids;
}

Result<> decide_findings(const Context& context, const std::string& verb) {
  const Arguments& arguments = context.arguments;
  const std::string names = arguments.text("--" + verb);
  const bool is_quiet = arguments.has("--json"), dry_run = arguments.has("--dry-run");
  Json body = Json::object(), results = Json::array();
  if (dry_run) body["dry_run"] = true;
  for (const std::string& id : TRY(chosen_ids(context, names))) {
    const auto reply = context.connection.post(fmt("/v1/tidy/{}/{}", percent_encode(id), verb), body);
    // Applying an earlier finding may have resolved this one.
    if (!reply && names == "all" && reply.error().code == Code::not_found) continue;
    results.push_back(TRY(reply));
    if (is_quiet) continue;
    if (verb == "dismiss") {
      print(fmt("Dismissed {}.", sanitize_line(id)));
    } else {
      print_receipts(*reply, dry_run ? Diffs::shown : Diffs::hidden);
    }
  }
  return present(context, {{"results", results}}, [&](const Json&) {
    if (results.empty()) eprint("There is no finding to decide. `memoor tidy` looks for some.");
  });
}

Result<> tidy(const Context& context) {
  const Arguments& arguments = context.arguments;
  const bool applies = arguments.has("--apply"), dismisses = arguments.has("--dismiss");
  if (applies && dismisses) return fail(Code::invalid_request, "Give either --apply or --dismiss.");
  if (arguments.has("--dry-run") && !applies) {
    return fail(Code::invalid_request, "--dry-run goes with --apply.", "`memoor tidy` by itself changes no memory.");
  }
  if ((applies || dismisses) && arguments.has("--limit")) {
    return fail(Code::invalid_request, "--limit is only for listing.",
                "Name the findings, or narrow `all` with --kind.");
  }
  if (applies || dismisses) return decide_findings(context, applies ? "apply" : "dismiss");
  Json request = arguments.request();
  if (arguments.has("--all")) request["limit"] = kMaxPageSize;
  Json reply = TRY(context.connection.post("/v1/tidy", request));
  if (arguments.has("--all")) reply = TRY(add_later_pages(context.connection, "/v1/tidy", request, "findings", reply));
  return present(context, reply, print_findings);
}

}  // namespace

std::vector<Command> upkeep_commands() {
  return {
      {.name = "status",
       .summary = "Show the state of the vault and its index, and any file with a fault",
       .examples = "memoor status\nMEMOOR_TOKEN=mmr_... memoor status --url https://memory.example.com",
       .run = status},
      {.name = "reindex", .summary = "Read the whole vault again and rebuild the index", .run = reindex},
      {.name = "model", .summary = "Fetch the search model"},
      {.name = "model fetch",
       .summary = "Download the search model and any reranker, unless they are here already",
       .examples = "memoor model fetch\nHF_ENDPOINT=https://mirror.example.com memoor model fetch",
       .run = fetch_model},
      {.name = "sync",
       .summary = "Take in what other devices have pushed to the remote, and push this one's work",
       .options = {{"--allow-public", "", "Push, now and later, even if anyone can read the remote", "allow_public"},
                   {"--allow-secret", "NAME", "Push this file's lines that only look like secrets", "allow_secret"},
                   {"--replace-remote", "", "After a purge here, replace the remote's history", "replace_remote"},
                   {"--accept-purge", "", "After a purge on another device, purge here too", "accept_purge"}},
       .examples = "memoor sync\nMEMOOR_SYNC_REMOTE=git@github.com:ann/memory.git memoor sync",
       .run = run_sync},
  };
}

Command repair_command() {
  return {
      .name = "repair", .summary = "Make a damaged Git history whole again, keeping all that is left", .run = repair};
}

Command tidy_command() {
  return {
      .name = "tidy",
      .summary = "Find repeats, contradictions and stale facts, each with a change to apply or dismiss",
      .options = {{"--apply", "ID,...", "Apply these findings, or `all` that the last run found"},
                  {"--dismiss", "ID,...", "Never list these again; also takes `all`"},
                  {"--kind", "KIND", "Only this kind, such as duplicate or contradiction", "kind"},
                  {"--dry-run", "", "With --apply, show the change without making it"},
                  kLimitOption,
                  kAllOption},
      .examples = "memoor tidy\nmemoor tidy --apply f-3a91c07be2 --dry-run\nmemoor tidy --apply all --kind duplicate",
      .run = tidy};
}

}  // namespace memoor::cli
