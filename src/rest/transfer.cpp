#include "rest/transfer.hpp"

#include "api/schema.hpp"
#include "transfer/transfer.hpp"

namespace memoor::api {
namespace {

constexpr size_t kImportLimit = 32 * kMebibyte;

Result<http::Response> import_records(const Transfer& transfer, const Call& call) {
  const ImportReceipt receipt = TRY(transfer.import_records(call.caller, TRY(call.fields())));
  return http::json_response(to_json(receipt), receipt.status == TransactionStatus::pending ? 202 : 200);
}

Result<http::Response> export_pages(const Transfer& transfer, const Call& call) {
  const http::Headers headers = {{"Content-Type", "text/markdown; charset=utf-8"}};
  TRY(transfer.export_pages(call.caller, TRY(call.fields()), [&](std::string_view piece) -> Result<> {
    if (call.exchange.streamed_status() == 0) TRY(call.exchange.begin(200, headers));
    return call.exchange.write(piece);
  }));
  return http::Response{.headers = headers};
}

}  // namespace

Routes transfer_routes(const Service& service) {
  const Transfer transfer = service.transfer();
  return {{.method = "POST",
           .path = "/v1/import",
           .handle = [transfer](Call& call) { return import_records(transfer, call); },
           .doc = {.name = "import_memories",
                   .summary = "Add the memories that the vault lacks, and say what became of each",
                   .role = access::Role::propose,
                   .body = "Import",
                   .reply = "ImportReceipt",
                   .statuses = {200, 202}},
           .body_limit = kImportLimit},
          {.method = "GET",
           .path = "/v1/export/markdown",
           .handle = [transfer](Call& call) { return export_pages(transfer, call); },
           .doc = {.name = "export_markdown",
                   .summary = "Stream a page for each domain, fenced for a model; by default up to `internal`",
                   .query = "MemoryFilter",
                   .reply = "Text",
                   .reply_type = "text/markdown"}}};
}

void add_transfer_schemas(Json& all) {
  using namespace schema;
  const Properties options = {{"scope", text(), "Replaces each item's."},
                              {"domain", text(), "Replaces each item's, except `sessions`."},
                              {"user_id", text(), "Replaces each item's."},
                              {"privacy", choice(kPrivacyNames), "The least that each item gets."},
                              {"open_personal", flag(),
                               "Leaves health and money details open. By default an item that holds one and names no "
                               "level becomes `sensitive`."},
                              {"dry_run", flag(), "Says what would happen, and changes nothing."}};
  Json items = list(named("Object"));
  items["maxItems"] = kMaxTransactions;
  all["Import"] =
      request(Properties{{"memories", items, "Each is shaped like a line of the export, and needs `content`."},
                         {"reason", text()}} +
                  options,
              {"memories"});
  const Properties refusal = {{"code", text(), "As in an error."}, {"cause", text()}};
  const Properties personal = {{"topic", choice(kPersonalTopicNames)}, {"excerpt", text()}, {"kept_private", flag()}};
  const Json item = reply({{"outcome", choice(kArrivalNames)}},
                          Properties{{"id", text()},
                                     {"note", text()},
                                     {"personal", reply(personal), "A health or money detail in a new memory."}} +
                              refusal);
  all["ImportReceipt"] =
      reply({{"status", choice(kTransactionStatusNames)}, {"transactions", list(text())}, {"results", list(item)}});

  all["Bytes"] = {{"type", "string"}, {"contentMediaType", "application/octet-stream"}};
  all["UploadQuery"] = request({{"upload", text(), "From the reply to the first piece."},
                                {"offset", count(), "How many bytes were sent before."}});
  all["Upload"] = reply({{"upload", text()}, {"size", count()}});
  all["FileImport"] =
      request(Properties{{"upload", text(), "A file sent in pieces, in place of the body."},
                         {"name", text(), "The file's name."},
                         {"format", text(), "As `memoor import --format` takes it; by default detected."},
                         {"conversations", flag(), "Also keeps conversations, in `sessions`."}} +
              options);
  all["ImportEvent"] =
      reply({{"event", choice(std::array<std::string_view, 5>{"progress", "skipped", "warning", "personal", "done"})}},
            refusal + personal +
                Properties{{"where", text(), "The file, line and item."},
                           {"done", count(), "Bytes read, of `total`."},
                           {"total", count()},
                           {"added", count()},
                           {"pending", count()},
                           {"present", count()},
                           {"skipped", count()},
                           {"personal", count(), "New memories with a health or money detail."},
                           {"format", text()},
                           {"dry_run", flag()},
                           {"unread_conversations", count()},
                           {"unread_files", count()},
                           {"users", list(text()), "Users other than the default one; at most 20."},
                           {"sample", list(text()), "The start of the first new memories."},
                           {"transactions", list(text())},
                           {"error", named("Object"), "Why it stopped early, if it did."}});
}

}  // namespace memoor::api
