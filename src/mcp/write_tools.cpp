#include "mcp/write_tools.hpp"

#include <algorithm>

#include "access/read_log.hpp"
#include "api/replies.hpp"
#include "api/requests.hpp"
#include "mcp/notes.hpp"

namespace memoor::mcp {
namespace {

/// A record that the model has not seen whole may hold other facts, so it gets no call that retires it.
Json nearby_note(const Nearby& nearby, const Receipt& receipt) {
  const Json brief = brief_note(nearby.memory, kRelatedTokens);
  Json note;
  for (const char* name : {"id", "text", "truncated", "date", "revision"}) {
    if (brief.contains(name)) note[name] = brief[name];
  }
  if (const std::string& title = nearby.memory.record.title; !title.empty()) note["title"] = title;
  if (nearby.conflict) note["conflict"] = true;
  if (Json arguments = replacement_of(nearby, receipt); !arguments.is_null() && !note.contains("truncated")) {
    arguments["expected_revision"] = note["revision"];
    note["replace"] = {{"tool", "change"}, {"arguments", std::move(arguments)}};
  }
  return note;
}

std::vector<std::string> steps_after_write(const Receipt& receipt, const Json& related) {
  const auto any_has = [&](const char* name) {
    return std::ranges::any_of(related, [&](const Json& note) { return note.contains(name); });
  };
  std::vector<std::string> steps;
  if (receipt.status == TransactionStatus::pending) {
    steps.emplace_back(
        "It is not saved yet. Tell the user that it waits for their approval, in `memoor review`. Do not send it "
        "again; `fetch` will show whether it has landed.");
    if (!related.empty()) steps.emplace_back("If it makes a `related` record untrue, tell the user that too.");
    return steps;
  }
  if (any_has("replace")) {
    steps.emplace_back(
        "The `related` records are the nearest, and are still current. If the new fact makes one untrue, call `change` "
        "with its `replace.arguments`, exactly as given. Leave any that can still be true.");
  }
  if (any_has("conflict")) {
    steps.emplace_back("One seems to conflict. Ask the user which holds, unless they have said, before any `change`.");
  }
  if (any_has("truncated")) {
    steps.emplace_back("If a truncated record may be out of date, `fetch` it, and correct that part with `change`.");
  }
  return steps;
}

Result<Json> submit_write(const Context& context, Form form, const Json& request) {
  const Envelope envelope{.form = form, .key = context.key, .lists_nearest = true};
  const Receipts receipts = TRY(api::submit(context.writes, context.caller, envelope, request));
  const Receipt& receipt = receipts.results.front();
  Json related = Json::array();
  if (receipt.nearest) {
    for (const Nearby& nearby : *receipt.nearest) related.push_back(nearby_note(nearby, receipt));
  }
  const bool is_preview = receipt.status == TransactionStatus::preview;
  Json result = related.empty() && !is_preview ? Json() : result_with_notice();
  result["status"] = name_of(receipt.status);
  result["outcome"] = name_of(receipt.outcome);
  if (receipt.outcome == Outcome::discarded) return result;
  for (const std::string& note : receipt.notes) result["notes"].push_back(note);
  if (is_preview) {
    result["diff"] = fenced_excerpt(receipt.diff, kResultTokens);
    if (receipt.outcome != Outcome::added)
      context.read_log.add(context.caller, access::ReadKind::receipt, {{receipt.id}});
    return result;
  }
  result["id"] = receipt.id;
  result["revision"] = short_revision(receipt.revision);
  result["transaction_id"] = receipt.transaction_id;
  if (!related.empty()) result["related"] = related;
  set_next(result, steps_after_write(receipt, related));
  return result;
}

}  // namespace

Result<Json> run_remember(const Context& context, const Json& request) {
  return submit_write(context, Form::memory, request);
}

Result<Json> run_change(const Context& context, const Json& request) {
  if (parse_name<Operation>(text_of(request, "operation")) == Operation::add) {
    return fail(Code::unknown_operation, msg("mcp.change_cannot_add", "`change` is for a record that exists."),
                msg("mcp.call_remember", "To add one, call `remember`."));
  }
  // In the other tools `id` names the record, but in a transaction it would be read as the transaction's id.
  Json transaction = request;
  if (const std::string id = text_of(request, "id"); !id.empty()) {
    if (request.contains("record_id") && text_of(request, "record_id") != id) {
      return fail(Code::invalid_request, msg("mcp.ids_differ", "`id` and `record_id` name different records."),
                  msg("mcp.send_record_id", "Send only `record_id`."));
    }
    transaction.erase("id");
    transaction["record_id"] = id;
  }
  return submit_write(context, Form::change, transaction);
}

}  // namespace memoor::mcp
