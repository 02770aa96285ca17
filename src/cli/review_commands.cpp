#include "cli/commands.hpp"

namespace memoor::cli {
namespace {

Result<std::string> transaction_route(const Context& context) {
  const std::string id = TRY(whole_id(context, IdKind::transaction, context.arguments.text("TRANSACTION")));
  return "/v1/transactions/" + percent_encode(id);
}

std::string labelled(std::string_view label, const Json& object, std::string_view name) {
  const std::string value = cell(object, name);
  return value.empty() ? "" : fmt("{} {}", label, value);
}

/// An old fact and the one that may replace it, in that order.
void print_old_and_new(const Json& older, const Json& newer) {
  for (const auto& [label, record] : {std::pair("Old", &older), std::pair("New", &newer)}) {
    const std::string edited = day_of(*record, "updated_at");
    const std::string start = day_of(*record, "effective_at");
    const std::string facts =
        join_dots({cell(*record, "title"), day_of(*record, "recorded_at"), edited.empty() ? "" : "edited " + edited,
                   start.empty() ? "" : "holds from " + start, member(*record, "pinned") == true ? "pinned" : "",
                   cell(*record, "scope"), cell(*record, "source"), revision_of(*record)});
    print(fmt("{}: {}  {}", label, styled(Style::bold, cell(*record, "id")), styled(Style::dim, facts)));
    print_indented(text_of(*record, "content"));
  }
}

void print_conflict(const Json& conflict) {
  const Json &newer = member(conflict, "memories").front(), &older = member(conflict, "memories").back();
  const std::string new_id = shell_quote(cell(newer, "id")), old_id = shell_quote(cell(older, "id"));
  print(styled(Style::yellow, "These seem to conflict. Has the fact changed?"));
  print_old_and_new(older, newer);
  print(fmt("To replace the old fact: memoor resolve {0} {1} --keep {0}", new_id, old_id));
  print(fmt("If the new one is wrong, end with --keep {}; if both are true, --keep both\n", old_id));
}

void print_transaction(const Json& transaction) {
  const std::string id = shell_quote(cell(transaction, "id"));
  print(fmt("{}  {}", styled(Style::bold, "Transaction " + id),
            join_dots({cell(transaction, "status"), labelled("from", transaction, "client"),
                       time_of(transaction, "created_at"), labelled("approved by", transaction, "approved_by"),
                       labelled("because", transaction, "decision_reason"), labelled("undoes", transaction, "undoes"),
                       labelled("undone by", transaction, "undone_by")})));
  for (const Json& step : member(transaction, "results")) {
    print(join_dots({fmt("{} {}", cell(step, "operation"), cell(step, "id")), labelled("source:", step, "source"),
                     labelled("reason:", step, "reason")}));
    print_diff(text_of(step, "diff"));
    if (step.contains("successor") && member(step, "outcome") == "archived") {
      print("It replaces an old fact:");
      print_old_and_new(member(step, "before"), member(step, "successor"));
    }
    print_related(step);
  }
  if (member(transaction, "status") != "pending") return;
  print(member(transaction, "stale") == true
            ? styled(Style::yellow, fmt("Its records have changed since. To see it applied to them as they are now: "
                                        "memoor approve {} --dry-run",
                                        id))
            : fmt("To decide: memoor approve {0}, or memoor reject {0}", id));
}

void print_review(const Json& review) {
  const Json& transactions = member(review, "transactions");
  const Json& conflicts = member(review, "conflicts");
  if (transactions.empty() && conflicts.empty()) return eprint("Nothing is waiting for review.");
  for (const Json& transaction : transactions) {
    print_transaction(transaction);
    print();
  }
  for (const Json& conflict : conflicts) print_conflict(conflict);
  print(fmt("{} and {}.", counted(transactions.size(), "pending transaction"), counted(conflicts.size(), "conflict")));
}

Result<> review(const Context& context) {
  Connection& connection = context.connection;
  if (context.arguments.has("TRANSACTION")) {
    return present(context, TRY(connection.get(TRY(transaction_route(context)))), print_transaction);
  }
  const Json pending = TRY(get_all_pages(connection, "/v1/transactions", {{"status", "pending"}}, "transactions"));
  const Json conflicts = TRY(get_all_pages(connection, "/v1/conflicts", Json::object(), "conflicts"));
  return present(context,
                 {{"transactions", member(pending, "transactions")}, {"conflicts", member(conflicts, "conflicts")}},
                 print_review);
}

/// `approve`, `reject` and `undo` each have the route of their name.
Result<> decide(const Context& context) {
  const std::string_view verb = context.arguments.command().name;
  const std::string route = fmt("{}/{}", TRY(transaction_route(context)), verb);
  const Json request = context.arguments.request();
  Connection& connection = context.connection;
  const auto view = [&](const Json& reply) {
    print_receipts(reply, verb == "reject" ? Diffs::hidden : Diffs::shown);
    for (const Json& record : member(reply, "not_undone")) warn(fmt("Not undone: {}", cell(record, "id")));
    if (verb != "approve" || member(reply, "status") != "preview") return;
    print(fmt("To save this: memoor approve {} --revision {}", shell_quote(cell(reply, "transaction_id")),
              cell(reply, "revision")));
  };
  return present(
      context, TRY(verb == "undo" ? connection.write("POST", route, request) : connection.post(route, request)), view);
}

Result<> resolve(const Context& context) {
  Json request = context.arguments.request();
  const auto named_by = [&](std::string_view name) {
    return whole_id(context, IdKind::memory, context.arguments.text(name));
  };
  for (const char* operand : {"ID", "OTHER"}) request["ids"].push_back(TRY(named_by(operand)));
  if (request.contains("keep") && request["keep"] != "both") request["keep"] = TRY(named_by("--keep"));
  return present_receipts(context, TRY(context.connection.write("POST", "/v1/conflicts/resolve", request)),
                          Diffs::shown);
}

Row transaction_row(const Json& transaction) {
  const size_t count = count_of(transaction, "count");
  const std::string subject = count > 1 ? counted(count, "record") : cell(transaction, "record_id");
  return {cell(transaction, "id"), time_of(transaction, "created_at"),
          member(transaction, "partly_undone") == true ? "partly undone"
          : text_of(transaction, "undone_by").empty()  ? cell(transaction, "status")
                                                       : "undone",
          cell(transaction, "client"),
          join_dots({fmt("{} {}", cell(transaction, "operation"), subject), cell(transaction, "reason")})};
}

Result<> list_transactions(const Context& context) {
  return present_list(context, "/v1/transactions", "transactions", "No transactions.",
                      {"TRANSACTION", "TIME", "STATUS", "CLIENT", "CHANGE"}, transaction_row);
}

}  // namespace

std::vector<Command> review_commands() {
  return {
      {.name = "review",
       .summary = "Show the proposals and conflicts that wait for you, or one transaction",
       .operands = {"[TRANSACTION]"},
       .examples = "memoor review\nmemoor review TRANSACTION",
       .run = review},
      {.name = "approve",
       .summary = "Apply a pending transaction exactly as `review` shows it",
       .operands = {"TRANSACTION"},
       .options = {kReasonOption,
                   kDryRunOption,
                   {"--revision", "REV", "Of a dry run, to approve a proposal whose records have changed",
                    "expected_revision"}},
       .examples = "memoor approve TRANSACTION",
       .run = decide},
      {.name = "reject",
       .summary = "Turn down a pending transaction",
       .operands = {"TRANSACTION"},
       .options = {kReasonOption},
       .examples = "memoor reject TRANSACTION --reason \"only a guess\"",
       .run = decide},
      {.name = "resolve",
       .summary = "End a conflict between two memories by keeping one or both",
       .operands = {"ID", "OTHER"},
       .options = {{"--keep", "ID|both", "What is true; the other is archived, and a newer one replaces it", "keep"},
                   {"--revisions", "REV,REV", "The two as you read them; by default, as `review` last showed them",
                    "expected_revisions"},
                   kReasonOption,
                   kDryRunOption},
       .examples = "memoor resolve limit-200 limit-20 --keep limit-200\nmemoor resolve shelf-a shelf-b --keep both",
       .run = resolve},
      {.name = "log",
       .summary = "List transactions, newest first",
       .options = {{"--status", "STATUS", "Only applied, pending or rejected", "status"},
                   kLimitOption,
                   kCursorOption,
                   kAllOption},
       .examples = "memoor log --limit 10",
       .run = list_transactions},
      {.name = "undo",
       .summary = "Take back a transaction with a new one; `log` shows their ids",
       .operands = {"TRANSACTION"},
       .options = {kReasonOption, kDryRunOption, {"--partial", "", "Undo what can be, and name the rest", "partial"}},
       .examples = "memoor undo TRANSACTION --dry-run",
       .run = decide},
  };
}

}  // namespace memoor::cli
