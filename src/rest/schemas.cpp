// The shapes of requests and replies. tests/e2e/rest.test.js validates real traffic against them.
// After a change here, run `npm run web-types`.

#include "api/schema.hpp"
#include "memory/results.hpp"
#include "record/field_table.hpp"
#include "record/transaction.hpp"
#include "rest/routes.hpp"

namespace memoor::rest {
namespace {

using namespace api::schema;

Json nullable_text() { return or_null(text()); }
Json texts() { return list(text()); }
Json duration_schema() { return any_of({text(), number()}); }

Json record_status_or(std::initializer_list<std::string_view> more) {
  std::vector<std::string_view> names(kStatusNames.begin(), kStatusNames.end());
  names.append_range(more);
  return choice(names);
}

template <class T>
Json field_schema(const RecordField& field, T Record::*) {
  if constexpr (Named<T>) return choice(names_of(T{}));
  if (std::same_as<T, bool>) return flag();
  if (std::same_as<T, double>) return between(0, 1);
  if (std::same_as<T, FieldChanges::List>) return texts();
  return field.parse != nullptr || field.name == "id" ? text() : nullable_text();
}

enum class Direction { request, reply };

Properties record_fields(Direction direction) {
  Properties properties;
  for (const RecordField& field : kRecordFields) {
    if (direction == Direction::request && !field.change && field.name != "client") continue;
    Json type = std::visit([&](auto member) { return field_schema(field, member); }, field.member);
    properties.push_back({std::string(field.name), std::move(type), std::string(field.description)});
  }
  return properties;
}

Properties reason() { return {{"reason", text(), "Why this is done."}}; }
Properties dry_run() { return {{"dry_run", flag(), "Gives the diff and changes nothing."}}; }
Properties on_similar() { return {{"on_similar", choice(kOnSimilarNames), "What to do when a close record exists."}}; }
Properties retry_id() { return {{"id", text(), "Makes a retry harmless, as `Idempotency-Key` does."}}; }

Properties evidence() {
  return Properties{{"source", text(), "The evidence in words, or the id of a record in `sources/`."}} + reason() +
         dry_run();
}

Properties expected_revision() {
  return {{"expected_revision", text(), "The `revision` that came with the record: 7 or more hex digits."}};
}

Properties record_body() {
  return Properties{{"content", text(), "The whole text."},
                    {"ttl", duration_schema(), "Sets `expire_at`: seconds, or a span such as `30d`."}} +
         evidence() + record_fields(Direction::request);
}

Properties placement_fields() {
  return Properties{{"target", text(), "A page such as `domains/projects.md`, or a domain."},
                    {"disposition", choice(kDispositionNames), "How a conversation's result is sorted."}} +
         on_similar();
}

Properties edit_fields() {
  return Properties{{"new_value", text(), "A whole statement, a bare date or number, or what replaces `old_value`."},
                    {"old_value", text(), "The part of the text to replace."}} +
         expected_revision();
}

Json list_between(size_t least, size_t most, Json item) {
  Json items = list(std::move(item));
  items["minItems"] = least;
  items["maxItems"] = most;
  return items;
}

Json bounded_list(const char* item) { return list_between(1, kMaxTransactions, named(item)); }

void add_write_requests(Json& all) {
  const Properties operation = {{"operation", choice(kOperationNames), "Required unless `disposition` implies it."},
                                {"record_id", text(), "The record to change; for `ADD`, the id wanted."}};
  all["NewMemory"] =
      request(record_body() + placement_fields() + Properties{{"id", text(), "The id wanted."}}, {"content"});
  all["Batch"] = request(Properties{{"memories", bounded_list("NewMemory")}} + on_similar() + dry_run(), {"memories"});
  all["Patch"] = request(edit_fields() + record_body(), {"expected_revision"});
  all["Removal"] = request(expected_revision() + evidence());
  all["Transaction"] = request(operation + retry_id() + placement_fields() + edit_fields() + record_body(), {"reason"});
  all["Transaction"]["description"] =
      "Also needs `source`, `target` or `domain`, and but for `ADD`, `expected_revision`.";
  all["TransactionList"] =
      request(Properties{{"transactions", bounded_list("Transaction")}} + retry_id() + dry_run(), {"transactions"});
  all["Submission"] = any_of({named("Transaction"), named("TransactionList"), bounded_list("Transaction")});
  all["Decision"] = request(reason());
  const Json wording = request({{"id", text(), "The record."}, {"content", text()}}, {"id", "content"});
  const Json replacement = request({{"old_id", text(), "The saved record."},
                                    {"new_id", text(), "The proposed record; by default the one related to it."},
                                    {"expected_revision", text(), "The saved record's."}},
                                   {"old_id"});
  all["Approval"] =
      request(reason() + dry_run() +
              Properties{{"edits", list(wording), "Texts to save in place of those proposed."},
                         {"skip", texts(), "The records whose changes are left out."},
                         {"replacements", list(replacement), "Saved records to archive in favour of proposed ones."},
                         {"expected_revision", text(),
                          "The proposal's `revision`, or a dry run's. A stale proposal needs a dry run's."}});
  all["Undo"] = request(reason() + dry_run() +
                        Properties{{"partial", flag(), "Undoes all that it can, and lists the rest in `not_undone`."}});
}

void add_tidying_requests(Json& all) {
  const Properties filter = {{"scope", text()},
                             {"domain", text()},
                             {"tag", text()},
                             {"client", text()},
                             {"source", text()},
                             {"user_id", text()},
                             {"status", choice(kStatusNames)},
                             {"before", text(), "Only what was recorded before this date or time."},
                             {"include_pinned", flag(), "Pinned records are left unless this is set."}};
  all["BulkArchive"] = request(filter + reason() + dry_run());
  all["BulkArchive"]["description"] = "Needs at least one filter.";
  all["ScopeMerge"] = request(Properties{{"from", text()}, {"into", text()}} + reason() + dry_run(), {"from", "into"});
  const Properties resolution = {
      {"ids", texts(), "The two records."},
      {"keep", text(), "One of `ids`, which archives the other, or `both`."},
      {"expected_revisions", texts(),
       "The revision of each of `ids`. By default, what the list of conflicts last showed the caller."}};
  all["Resolution"] = request(resolution + reason() + dry_run(), {"ids", "keep"});
}

void add_read_requests(Json& all) {
  const Properties page = {{"limit", count_between(1, 1'000), "How many to a page; by default 50."},
                           {"cursor", text(), "The `next_cursor` of the page before."}};
  const Properties ceiling = {{"privacy", choice(kPrivacyNames), "A ceiling lower than the caller's own."}};
  const Properties filter = {{"scope", text(), "Only this scope."},
                             {"domain", text(), "Only this domain."},
                             {"status", record_status_or({"pending", "all"}), "Only this status."},
                             {"user_id", text(), "Only this user's."},
                             {"client", text(), "Only what this client wrote."},
                             {"kind", choice(kKindNames), "Only this kind."},
                             {"pinned", flag(), "Only what is pinned, or only what is not."}};
  const Properties question = {
      {"query", text(), "A question or keywords, in any language."},
      {"scope", text(), "Searches this scope, `user` and `global`. With none, every permitted scope."},
      {"user_id", text(), "Whose memories; by default the token's user, or `local-user`."},
      {"domains", texts()},
      {"limit", count_between(1, 100), "By default 10."},
      {"min_score", between(0, 1), "0 fills `limit` however unrelated the memories are."},
      {"max_tokens", count(), "A budget for the text returned."},
      {"as_of", text(), "Recalls what held at this date or time."},
      {"include_history", flag(), "Also superseded, archived and expired records."},
      {"cross_scope", flag(), "Also the other permitted scopes, ranked lower."},
      {"reasons", flag(), "Gives each memory the records that it rests on, within `max_tokens`."},
      {"explain", flag(), "Gives each memory the signals behind its rank."}};
  all["Question"] = request(question + ceiling, {"query"});
  all["ContextRequest"] =
      request({{"scope", text(), "By default the token's. With no `query` or `domains`, its own records are packed."},
               {"query", text(), "Packs what answers this question."},
               {"is_message", flag(), "`query` is a message to a chat: packs only what bears on it, and no profile."},
               {"domains", texts(), "Packs these domains, or limits `query` to them."},
               {"user_id", text(), "Whose memories; by default the token's user, or `local-user`."},
               {"max_tokens", count_between(1, 100'000), "A budget for the whole text; by default 2,000."},
               {"privacy", choice(kPrivacyNames), "By default `internal`, and never above the caller's ceiling."},
               {"instructions", flag(), "Adds how to write a transaction back, for a chat with no tools."}});
  all["Page"] = request(page);
  all["MemoryFilter"] = request(filter + ceiling);
  all["MemoryQuery"] = request(filter + ceiling + page);
  all["TransactionQuery"] =
      request(Properties{{"status", choice(std::span(kTransactionStatusNames).first(3)), "Only this status."},
                         {"max_results", count(), "Gives only the first so many `results` of each."}} +
              page);
  all["AuditQuery"] = request(Properties{{"caller", text(), "Only this client's attempts."},
                                         {"target", text(), "Only attempts on this record or client."}} +
                              page);
}

Json page_of(const char* name, Json item) {
  return reply({{name, list(std::move(item))}, {"next_cursor", nullable_text(), "Null on the last page."}});
}

void add_memories(Json& all) {
  const Properties record = Properties{{"content", text()}} + record_fields(Direction::reply);
  const Properties stored = {{"path", text(), "Its file, from the top of the vault."},
                             {"revision", text(), "What a change to it sends as `expected_revision`."},
                             {"created_at", nullable_text(), "When it reached the vault."}};
  const Json explanation = reply({{"words", between(0, 1), "The share of the question's words in it, by rarity."},
                                  {"time", between(0, 1), "How near it is to a time that the question names."},
                                  {"other_scope", flag(), "Whether it ranks lower for its scope."}});
  all["Record"] = reply(record);
  all["Memory"] = reply(
      record + stored,
      {{"status", record_status_or({"pending"})},
       {"pending", flag(), "Set on the caller's own proposal."},
       {"transaction_id", text(), "The transaction that proposes it."},
       {"replaced", reply({{"id", text()}, {"recorded_at", nullable_text()}}), "The version that it superseded."},
       {"source_record", reply({{"id", text()}, {"content", text()}, {"path", text()}}), "What `source` names."},
       {"relative_dates", text(), "What words such as `tomorrow` meant when they were said: `tomorrow=2026-12-31`."},
       {"properties_text", text(), "When one note is read: its own properties as a Markdown list, as models get them."},
       {"score", between(0, 1), "In recall: relevance weighted by importance."},
       {"similarity", or_null(number()), "In recall: the cosine, if there are vectors."},
       {"newer_than", texts(), "In recall: older memories on its subject, which it may outdate."},
       {"explain", explanation, "In recall, if asked for."},
       {"truncated", flag(), "Whether `content` is only a part of the text."}});
  all["Memory"]["description"] = "Other keys of its header come as further members.";
  all["Memories"] = page_of("memories", named("Memory"));
  all["Versions"] = reply({{"versions", list(named("Memory"))}});
  all["Recall"] = reply({{"revision", text()},
                         {"index", choice(search::kIndexStateNames)},
                         {"memories", list(named("Memory"))},
                         {"conflicts", list(reply({{"ids", texts(), "Newest first."}}))},
                         {"scope_hints", texts(), "Permitted scopes close to an unknown one."}},
                        {{"index_detail", nullable_text(), "Unless the index is fresh, why not."},
                         {"index_detail_keyed", or_null(message())}});
  all["ContextPack"] = reply({{"revision", text()},
                              {"scope", nullable_text()},
                              {"text", text(), "The profile and the notes asked for, fenced as past notes."},
                              {"tokens", count(), "An estimate for `text`."},
                              {"memories", list(named("Memory")), "Those in `text`, in its order."},
                              {"omitted", count(), "How many more were considered and did not fit."},
                              {"scope_hints", texts(), "Permitted scopes close to an unknown one."}});
  all["Conflicts"] = page_of("conflicts", reply({{"ids", texts()}, {"memories", list_between(2, 2, named("Memory"))}}));
  all["ConflictCount"] = reply({{"count", count_between(0, 100), "Counting stops at 100."}});
  all["Scopes"] = reply({{"scopes", list(reply({{"name", text()}, {"records", count()}}))}});
  all["Domains"] =
      reply({{"domains", list(reply({{"name", text()}, {"description", nullable_text()}, {"records", count()}}))}});
}

void add_graph(Json& all) {
  const Json relation = choice(std::span(kRelationNames).first(4));
  all["GraphQuery"] = request({{"depth", count_between(1, 3), "How many links away to go; by default 1."},
                               {"limit", count_between(1, 100'000), "How many other memories; by default 30."}});
  const Json node = reply({{"id", text()},
                           {"title", or_null(text())},
                           {"content", text()},
                           {"truncated", flag(), "Whether `content` is only the start of the text."},
                           {"domain", text()},
                           {"scope", text()},
                           {"status", choice(kStatusNames)},
                           {"depth", count()}});
  const Property changed = {"changed", flag(), "Whether what is rested on has changed since."};
  all["Graph"] = reply({{"id", text()},
                        {"nodes", list(node), "The memory itself comes first."},
                        {"edges", list(reply({{"from", text()}, {"to", text()}, {"relation", relation}, changed}))},
                        {"truncated", flag(), "Whether `limit` left any out."}});

  all["Reason"] = reply({{"id", text()},
                         {"reason_for", text(), "The hit, or another of its reasons."},
                         {"relation", choice(std::span(kRelationNames).first(2))},
                         changed});
  all["Reason"]["description"] = "Also has a memory's members, unless the reply gives that memory elsewhere.";
  all["Reason"]["additionalProperties"] = true;
  all["Memory"]["properties"]["reasons"] = list(named("Reason"));
  all["Memory"]["properties"]["reasons"]["description"] = "In recall, if asked for: what it rests on.";
}

void add_receipts(Json& all) {
  const Properties transaction_state = {{"transaction_id", text(), "What approve, reject and undo take."},
                                        {"status", choice(kTransactionStatusNames)},
                                        {"revision", nullable_text()}};
  const Json related = reply({{"id", text()},
                              {"content", text()},
                              {"similarity", number()},
                              {"revision", text()},
                              {"conflict", flag(), "Whether it seems to contradict the new record."}},
                             {{"record", named("Record"), "For an owner, in a dry run or a listed transaction."}});
  const Properties receipt = transaction_state + Properties{{"id", nullable_text(), "The record's id."},
                                                            {"outcome", choice(kOutcomeNames)},
                                                            {"path", nullable_text()},
                                                            {"diff", text(), "A unified diff of this record alone."},
                                                            {"related", list(related), "Close records that were kept."},
                                                            {"notes", texts(), "Things worth telling the user."}};
  const Properties changed = {{"count", count(), "How many records it changes."}};
  const Properties step = {{"operation", text()}, {"source", nullable_text()}, {"reason", nullable_text()}};
  const Json side = any_of({named("Record"), {{"type", "null"}}});
  const Properties change = {
      {"before", side, "For an owner, in a dry run or a listed transaction: the record as it was."},
      {"after", side, "With `before`: the record as the change leaves it."},
      {"successor", named("Record"), "With `before`, if it is archived in favour of another record: that one."},
      {"current", side, "With `before`, only in a stale step of a proposal: the record now, or null if deleted."}};
  const Json not_undone =
      reply({{"id", nullable_text()},
             {"title", nullable_text()},
             {"content", text()},
             {"cause", choice(kNotUndoneCauseNames), "`linked`: it goes with another that is left."}});
  const Json nearby = reply({{"memory", named("Memory")},
                             {"replace", any_of({named("Transaction"), {{"type", "null"}}}),
                              "Retires it in favour of the new record. Null while that waits for approval."}});
  all["Receipt"] = reply(
      receipt,
      change + Properties{
                   {"removed_expiry", text(), "An expiry that had passed, and was removed so that the record stays."},
                   {"left_in_history", flag(), "It has been made private, and Git history still holds its text."},
                   {"nearest", list(nearby), "If `supersede` replaced nothing: the records that it may have meant."}});
  all["Receipts"] =
      reply(transaction_state + changed + Properties{{"results", list(named("Receipt")), "In the order sent."}},
            {{"not_undone", list(not_undone), "The records that a partial undo has left."}});
  all["Result"] = any_of({named("Receipt"), named("Receipts")});
  all["TransactionSummary"] = reply(transaction_state + changed + step +
                                        Properties{{"id", text()},
                                                   {"record_id", nullable_text()},
                                                   {"client", text()},
                                                   {"created_at", text()},
                                                   {"approved_by", nullable_text()},
                                                   {"decision_reason", nullable_text()},
                                                   {"undoes", nullable_text()},
                                                   {"undone_by", nullable_text()},
                                                   {"partly_undone", flag(), "An undo has left some of its records."},
                                                   {"stale", flag(), "Pending, but its records have changed since."},
                                                   {"diff", text()},
                                                   {"results", list(reply(receipt + step, change))}},
                                    {{"more_results", count(), "How many `max_results` left out."}});
  all["TransactionSummary"]["description"] = "`operation`, `record_id`, `source` and `reason` are its first step's.";
  all["Transactions"] = page_of("transactions", named("TransactionSummary"));
}

void add_client_schemas(Json& all) {
  const Properties name = {{"name", text()}};
  const Properties limits = {
      {"role", choice(access::kRoleNames), "By default `propose`."},
      {"user", nullable_text(), "The one user whose records it may use."},
      {"domains", or_null(texts()), "None means any."},
      {"scopes", or_null(texts()), "None means any."},
      {"default_scope", nullable_text(), "The scope of a request that names none."},
      {"privacy", or_null(choice(kPrivacyNames)), "Its ceiling; by default `internal`."},
      {"profile", or_null(flag()), "Whether its chats start with the profile; by default they do."}};
  const Properties expires = {{"expires", or_null(text()), "A span such as `30d`, or a date or time."}};
  const Properties client =
      name + limits +
      Properties{{"author", text(), "The name on what it writes: numbered, if a revoked client had its `name`."},
                 {"oauth", flag(), "Whether it connects by OAuth, and so cannot have `owner` or `no-upload`."},
                 {"expires_at", nullable_text()},
                 {"created_at", nullable_text()},
                 {"last_used_at", nullable_text()},
                 {"revoked_at", nullable_text()}};
  all["NewClient"] = request(name + limits + expires, {"name"});
  all["ClientLimits"] = request(limits + expires);
  all["ClientLimits"]["description"] = "Null lifts a limit.";
  // Only a request can have null for these.
  const Properties never_null = {{"privacy", choice(kPrivacyNames), "Its ceiling."},
                                 {"profile", flag(), "Whether its chats start with the profile."}};
  all["Client"] = reply(client, never_null);
  all["Clients"] = reply({{"clients", list(named("Client"))}});
  all["Grant"] = reply(client + Properties{{"token", text(), "Shown only this once."}}, never_null);
}

void add_reports(Json& all) {
  const Json index = reply(
      {{"state", choice(search::kIndexStateNames)}, {"pending", count(), "Records that are not yet fully searchable."}},
      {{"detail", nullable_text()}, {"detail_keyed", or_null(message())}});
  all["Status"] = reply(
      {{"version", text()},
       {"revision", text()},
       {"client", text(), "The caller's name."},
       {"timezone", text(), "The zone that days are counted in, such as `Asia/Shanghai`."},
       {"records", count(), "Those that the caller may see and are not retired."},
       {"index", index},
       {"pending_transactions", count()},
       {"writes_paused", flag()},
       {"problems",
        list(
            reply({{"path", text()}, {"line", or_null(count())}, {"message", text()}, {"message_keyed", message()}}))}},
      {{"vault", nullable_text(), "Its folder; for an owner only."},
       {"trust_local", flag(), "Whether programs on this machine need no token; for an owner only."},
       {"unsigned_commits", flag(),
        "Set if Git's `commit.gpgsign` is on, which Memoor does not follow; for an owner only."},
       {"sync", named("SyncStatus"), "For an owner only."},
       {"adopted", text(), "`held` or `released`, as POLICY.md says; for the owner of an adopted vault only."}});
  all["Audit"] = page_of("entries", reply({{"time", text()},
                                           {"caller", nullable_text()},
                                           {"operation", text()},
                                           {"target", nullable_text()},
                                           {"result", text(), "What became of it, or the code of its refusal."},
                                           {"transaction_id", nullable_text()},
                                           {"revision", nullable_text()}}));
  all["Pause"] = reply({{"writes_paused", flag()}});
  all["Health"] = reply({{"status", choice(std::array<std::string_view, 2>{"ok", "degraded"})},
                         {"index", choice(search::kIndexStateNames)}},
                        {{"cause", text(), "Why it is degraded."}});
  all["Message"] = reply({{"key", text(), "Stable, such as `sync.remote_failed`."},
                          {"format", text(), "The English text, with a `{}` for each argument."},
                          {"args", list(any_of({text(), number(), message()}))}});
  all["Error"] = reply({{"error", reply({{"code", text(), "For programs to match on, such as `revision_conflict`."},
                                         {"message", text()},
                                         {"hint", text(), "What to do next; may be empty."}},
                                        {{"message_keyed", message()},
                                         {"hint_keyed", or_null(message())},
                                         {"current", named("Memory"), "On a conflict, the record as it is now."}})}});
}

}  // namespace

Json schemas() {
  Json all = {{"Object", {{"type", "object"}}}, {"Text", text()}};
  add_read_requests(all);
  add_write_requests(all);
  add_tidying_requests(all);
  add_memories(all);
  add_graph(all);
  add_browse_schemas(all);
  add_profile_schemas(all);
  add_tidy_schemas(all);
  add_receipts(all);
  add_transfer_schemas(all);
  add_client_schemas(all);
  add_sign_in_schemas(all);
  add_consent_schemas(all);
  add_closed_notes_schemas(all);
  add_readership_schemas(all);
  add_setup_schemas(all);
  add_project_schemas(all);
  add_session_schemas(all);
  add_purge_schemas(all);
  add_repair_schemas(all);
  add_id_schemas(all);
  add_sync_schemas(all);
  add_reports(all);
  return all;
}

}  // namespace memoor::rest
