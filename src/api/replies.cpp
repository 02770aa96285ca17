#include "api/replies.hpp"

#include <algorithm>
#include <cmath>

#include "memory/relative_dates.hpp"
#include "record/transaction.hpp"
#include "support/text.hpp"
#include "support/time_zone.hpp"
#include "support/version.hpp"

namespace memoor {
namespace {

Json rounded(std::optional<double> number) { return number ? Json(std::round(*number * 1e4) / 1e4) : Json(); }

Json reason_json(const Reason& reason) {
  Json json = reason.is_repeat ? Json::object() : to_json(reason.memory);
  json["id"] = reason.memory.record.id;
  json["reason_for"] = reason.reason_for;
  json["relation"] = name_of(reason.relation);
  json["changed"] = reason.changed;
  return json;
}

void add_step(Json& json, const TransactionSummary::Step& step) {
  json["operation"] = step.operation;
  json["source"] = or_null(step.source);
  json["reason"] = or_null(step.reason);
}

}  // namespace

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json to_json(const Memory& memory) {
  Json json = to_json(memory.record);
  json["created_at"] = or_null(memory.created_at.transform(format_instant).value_or(""));
  json["path"] = memory.path;
  json["revision"] = memory.revision;
  if (memory.score) {
    json["score"] = rounded(memory.score);
    json["similarity"] = rounded(memory.similarity);
  }
  if (const auto& explain = memory.explain) {
    json["explain"] = {
        {"words", rounded(explain->words)}, {"time", rounded(explain->time)}, {"other_scope", explain->other_scope}};
  }
  if (const std::string dates = relative_dates(memory); !dates.empty()) json["relative_dates"] = dates;
  if (!memory.newer_than.empty()) json["newer_than"] = memory.newer_than;
  if (memory.truncated) json["truncated"] = true;
  if (const auto& replaced = memory.replaced) {
    json["replaced"]["id"] = replaced->id;
    json["replaced"]["recorded_at"] = or_null(replaced->recorded_at.transform(format_timestamp).value_or(""));
  }
  if (const auto& source = memory.source_record) {
    json["source_record"]["id"] = source->id;
    json["source_record"]["content"] = source->content;
    json["source_record"]["path"] = source->path;
  }
  if (!memory.proposal.empty()) {
    json["status"] = name_of(TransactionStatus::pending);
    json["pending"] = true;
    json["transaction_id"] = memory.proposal;
  }
  return json;
}

Json replacement_of(const Nearby& nearby, const Receipt& receipt) {
  if (receipt.status != TransactionStatus::applied) return {};
  Json transaction = {{"operation", name_of(Operation::archive)},
                      {"record_id", nearby.memory.record.id},
                      {"expected_revision", nearby.memory.revision}};
  if (nearby.may_link) transaction["superseded_by"] = receipt.id;
  transaction["source"] = "a later statement";
  transaction["reason"] = "The fact has changed";
  return transaction;
}

Json to_json(const Receipt& receipt) {
  Json json;
  json["id"] = or_null(receipt.id);
  json["transaction_id"] = receipt.transaction_id;
  json["status"] = name_of(receipt.status);
  json["outcome"] = name_of(receipt.outcome);
  json["revision"] = receipt.revision;
  json["path"] = or_null(receipt.path);
  json["diff"] = receipt.diff;
  json["related"] = Json::array();
  for (const Related& related : receipt.related) {
    Json& one = json["related"].emplace_back();
    one["id"] = related.id;
    one["content"] = related.content;
    one["similarity"] = rounded(related.similarity);
    one["revision"] = related.revision;
    one["conflict"] = related.conflict;
    if (related.record) one["record"] = to_json(*related.record);
  }
  if (receipt.nearest) {
    json["nearest"] = Json::array();
    for (const Nearby& nearby : *receipt.nearest) {
      Json replace = replacement_of(nearby, receipt);
      if (!replace.is_null()) replace["domain"] = nearby.memory.record.domain;
      json["nearest"].push_back({{"memory", to_json(nearby.memory)}, {"replace", std::move(replace)}});
    }
  }
  json["notes"] = receipt.notes;
  if (receipt.removed_expiry) json["removed_expiry"] = format_timestamp(*receipt.removed_expiry);
  if (receipt.left_in_history) json["left_in_history"] = true;
  if (const auto& change = receipt.change) {
    json["before"] = change->before ? to_json(*change->before) : Json();
    json["after"] = change->after ? to_json(*change->after) : Json();
    if (change->successor) json["successor"] = to_json(*change->successor);
    if (change->is_stale) json["current"] = change->current ? to_json(*change->current) : Json();
  }
  return json;
}

Json to_json(const Receipts& receipts) {
  if (!receipts.is_list && !receipts.not_undone && receipts.results.size() == 1)
    return to_json(receipts.results.front());
  Json json;
  json["transaction_id"] = receipts.transaction_id;
  json["status"] = name_of(receipts.status);
  json["revision"] = receipts.revision;
  json["count"] = std::ranges::count_if(receipts.results, [](const Receipt& one) { return !one.diff.empty(); });
  json["results"] = list_of(receipts.results);
  if (!receipts.not_undone) return json;
  Json& left = json["not_undone"] = Json::array();
  for (const auto& [id, title, content, cause] : *receipts.not_undone)
    left.push_back({{"id", or_null(id)}, {"title", or_null(title)}, {"content", content}, {"cause", name_of(cause)}});
  return json;
}

Json to_json(const TransactionSummary& transaction) {
  Json json;
  json["id"] = transaction.id;
  json["transaction_id"] = transaction.id;
  json["status"] = name_of(transaction.status);
  json["client"] = transaction.client;
  json["created_at"] = format_instant(transaction.created_at);
  json["revision"] = transaction.revision;
  json["approved_by"] = or_null(transaction.approved_by);
  json["decision_reason"] = or_null(transaction.decision_reason);
  json["undoes"] = or_null(transaction.undoes);
  json["undone_by"] = or_null(transaction.undone_by);
  json["partly_undone"] = transaction.partly_undone;
  json["stale"] = transaction.stale;
  std::string diff;
  Json results = Json::array();
  for (const auto& step : transaction.steps) {
    diff += step.receipt.diff;
    add_step(results.emplace_back(to_json(step.receipt)), step);
  }
  json["count"] = transaction.count;
  if (transaction.more_results > 0) json["more_results"] = transaction.more_results;
  json["diff"] = diff;
  if (!transaction.steps.empty()) {
    json["record_id"] = or_null(transaction.steps.front().receipt.id);
    add_step(json, transaction.steps.front());
  }
  json["results"] = std::move(results);
  return json;
}

Json to_json(const Recall& recall) {
  Json json;
  json["revision"] = recall.revision;
  json["index"] = name_of(recall.index.state);
  json["index_detail"] = or_null(recall.index.detail);
  json["index_detail_keyed"] = recall.index.detail.keyed();
  json["memories"] = list_of(recall.memories);
  for (size_t at = 0; at < recall.reasons.size(); ++at) {
    Json& reasons = json["memories"][at]["reasons"] = Json::array();
    for (const Reason& reason : recall.reasons[at]) reasons.push_back(reason_json(reason));
  }
  json["conflicts"] = Json::array();
  for (const auto& ids : recall.conflicts) json["conflicts"].emplace_back()["ids"] = ids;
  json["scope_hints"] = recall.scope_hints;
  return json;
}

Json to_json(const Conflict& conflict) {
  Json json;
  for (const Memory& memory : conflict.memories) json["ids"].push_back(memory.record.id);
  json["memories"] = list_of(conflict.memories);
  return json;
}

Json to_json(const Domain& domain) {
  Json json;
  json["name"] = domain.name;
  json["description"] = domain.description;
  json["records"] = domain.records;
  return json;
}

Json to_json(const ScopeCount& scope) { return {{"name", scope.name}, {"records", scope.records}}; }

Json to_json(const VaultStatus& status) {
  Json json;
  json["version"] = version();
  json["revision"] = status.revision;
  json["client"] = status.client;
  json["timezone"] = local_zone().name();
  json["records"] = status.records;
  json["index"]["state"] = name_of(status.index.state);
  json["index"]["pending"] = status.index.pending;
  json["index"]["detail"] = or_null(status.index.detail);
  json["index"]["detail_keyed"] = status.index.detail.keyed();
  json["pending_transactions"] = status.pending_transactions;
  json["writes_paused"] = status.writes_paused;
  if (!status.vault.empty()) json["vault"] = status.vault;
  if (!status.adopted.empty()) json["adopted"] = status.adopted;
  json["problems"] = Json::array();
  for (const Problem& problem : status.problems) {
    Json& one = json["problems"].emplace_back();
    one["path"] = problem.path;
    one["line"] = problem.line;
    one["message"] = problem.message;
    one["message_keyed"] = problem.message.keyed();
  }
  return json;
}

Error with_details(Error error) {
  if (const auto* current = std::any_cast<Memory>(&error.attachment)) {
    error.details = std::make_shared<const Json>(Json{{"current", to_json(*current)}});
  }
  return error;
}

}  // namespace memoor
