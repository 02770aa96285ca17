#include "cli/views.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

constexpr size_t kTextColumns = 200;
constexpr int kMaxPageSize = 1'000;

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

Result<Json> run_tidy(const Context& context, Pages pages) {
  Json request = context.arguments.request();
  if (pages == Pages::all) request["limit"] = kMaxPageSize;
  Json reply = TRY(context.connection.post("/v1/tidy", request));
  if (pages == Pages::one || text_of(reply, "next_cursor").empty()) return reply;
  request["cursor"] = text_of(reply, "next_cursor");
  const Json rest = TRY(get_pages(context.connection, "/v1/tidy", request, "findings", Pages::all));
  for (const Json& finding : member(rest, "findings")) reply["findings"].push_back(finding);
  reply["next_cursor"] = nullptr;
  return reply;
}

/// `all` means the findings of the last run, since the user has seen only those.
Result<Row> chosen_ids(const Context& context, const std::string& names) {
  Row ids;
  if (names == "all") {
    Json query = context.arguments.request();
    const Json listed = TRY(get_pages(context.connection, "/v1/tidy", query, "findings", Pages::all));
    for (const Json& finding : member(listed, "findings")) ids.push_back(text_of(finding, "id"));
    return ids;
  }
  for (const std::string_view id : split(names, ',')) {
    if (!trim(id).empty()) ids.emplace_back(trim(id));
  }
  if (ids.empty()) return fail(Code::invalid_request, "No finding is named.", "`memoor tidy` lists their ids.");
  return ids;
}

Result<> decide(const Context& context, const std::string& verb) {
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
  if (applies || dismisses) return decide(context, applies ? "apply" : "dismiss");
  return present(context, TRY(run_tidy(context, arguments.has("--all") ? Pages::all : Pages::one)), print_findings);
}

}  // namespace

Command tidy_command() {
  return {
      .name = "tidy",
      .group = "Upkeep",
      .summary = "Find repeats, contradictions and stale facts, each with a change to apply or dismiss",
      .options = {{"--apply", "ID,...", "Apply these findings, or `all` that the last run found"},
                  {"--dismiss", "ID,...", "Never list these again; also takes `all`"},
                  {"--kind", "KIND", "Only this kind, such as duplicate or contradiction", "kind"},
                  {"--dry-run", "", "With --apply, show the change without making it"},
                  kLimitOption,
                  kAllOption,
                  kJsonOption},
      .examples = "memoor tidy\nmemoor tidy --apply f-3a91c07be2 --dry-run\nmemoor tidy --apply all --kind duplicate",
      .run = tidy};
}

}  // namespace memoor::cli
