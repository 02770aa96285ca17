// The routes that import and export memories.

#include <thread>

#include "api/schema.hpp"
#include "http/message.hpp"
#include "importers/import.hpp"
#include "importers/import_json.hpp"
#include "importers/transcript_json.hpp"
#include "rest/routes.hpp"
#include "support/crypto.hpp"
#include "support/mutex.hpp"
#include "support/text.hpp"
#include "transfer/history_exporter.hpp"
#include "transfer/markdown_export.hpp"

namespace memoor::rest {
namespace {

using importers::Spool;
using UploadClock = std::chrono::steady_clock;

constexpr size_t kImportLimit = 32 * api::kMebibyte;
constexpr size_t kPieceLimit = 16 * api::kMebibyte;
constexpr size_t kMaxUploads = 4;
constexpr auto kUploadLife = std::chrono::minutes(30);
constexpr size_t kExportPageSize = 500;

/// Writes a piece of a streamed reply, and begins the reply if this is the first piece.
Result<> stream_piece(http::Exchange& exchange, const char* content_type, std::string_view piece) {
  if (exchange.streamed_status() == 0) TRY(exchange.begin(200, {{"Content-Type", content_type}}));
  return exchange.write(piece);
}

/// Files that arrive in pieces. Each is dropped once it is imported or has been unused for `kUploadLife`.
class Uploads {
 public:
  /// An empty id starts a new upload.
  Result<Json> append(std::string id, uint64_t offset, std::string_view piece) {
    const Lock lock(mutex_);
    if (id.empty()) {
      if (uploads_.size() == kMaxUploads) {
        uploads_.erase(std::ranges::min_element(uploads_, {}, [](const auto& one) { return one.second.used; }));
      }
      auto spool = std::make_shared<Spool>(TRY(Spool::make()));
      id = random_name(20);
      uploads_[id] = {std::move(spool), UploadClock::now()};
      if (!sweeper_.joinable()) sweeper_ = std::jthread([this](const std::stop_token& stop) { sweep(stop); });
    }
    const auto spool = TRY(touch(id));
    if (offset != spool->size()) {
      return fail(Code::invalid_request,
                  msg("import.wrong_offset", "`offset` must be {}, the size of the upload so far.", spool->size()));
    }
    TRY(spool->append(piece));
    return Json{{"upload", id}, {"size", spool->size()}};
  }

  Result<std::shared_ptr<Spool>> find(const std::string& id) {
    const Lock lock(mutex_);
    return touch(id);
  }

  void drop(const std::string& id) {
    const Lock lock(mutex_);
    uploads_.erase(id);
  }

 private:
  struct Upload {
    std::shared_ptr<Spool> spool;
    UploadClock::time_point used;
  };

  Result<std::shared_ptr<Spool>> touch(const std::string& id) REQUIRES(mutex_) {
    const auto found = uploads_.find(id);
    if (found == uploads_.end()) {
      return fail(Code::not_found,
                  msg("import.upload_gone", "The upload is unknown, or was left unused for 30 minutes."),
                  msg("import.send_again", "Send the file again."));
    }
    found->second.used = UploadClock::now();
    return found->second.spool;
  }

  void sweep(const std::stop_token& stop) {
    while (interruptible_sleep(std::chrono::minutes(1), stop)) {
      const Lock lock(mutex_);
      std::erase_if(uploads_, [](const auto& one) { return UploadClock::now() - one.second.used > kUploadLife; });
    }
  }

  Mutex mutex_;
  std::map<std::string, Upload> uploads_ GUARDED_BY(mutex_);
  std::jthread sweeper_;
};

Answer upload_piece(Uploads& uploads, api::Call& call) {
  TRY(require_role(call.caller, Role::owner, "upload a file"));
  const Json query = TRY(http::parse_query(call.request.query));
  Fields fields(query);
  const std::string id = fields.text("upload").value_or("");
  const auto offset = static_cast<uint64_t>(fields.integer("offset", 0, importers::kMaxSourceBytes).value_or(0));
  TRY(fields.finish());
  return http::json_response(TRY(uploads.append(id, offset, call.body)));
}

Answer import_file(const Importer& importer, const importers::TranscriptTarget& transcripts, Uploads& uploads,
                   api::Call& call) {
  TRY(require_role(call.caller, Role::owner, "upload a file"));
  Json options = TRY(http::parse_query(call.request.query));
  Fields fields(options);
  const std::string id = fields.text("upload").value_or(""), name = fields.text("name").value_or("input");
  options.erase("upload");
  options.erase("name");
  if (!id.empty() && !call.body.empty())
    return fail(Code::invalid_request, msg("import.upload_and_body", "Send either `upload` or a body."));
  const auto spool = id.empty() ? std::make_shared<Spool>(TRY(Spool::make())) : TRY(uploads.find(id));
  if (id.empty()) TRY(spool->append(call.body));

  const auto send = [&](const Json& body) {
    return importer.import_items(call.caller, importers::read_import_request(call.caller, body))
        .transform(importers::receipt_json);
  };
  const auto on_event = [&](const Json& event) {
    return stream_piece(call.exchange, "application/x-ndjson", dump(event) + "\n");
  };
  const auto send_turns = [&](const Json& body) { return transcripts.keep(call.caller, body); };
  const auto source = TRY(importers::Source::open(spool->path(), name, false));
  const Json report = TRY(importers::run_import(source, options, {send, on_event, send_turns}));
  if (report.at("dry_run") == false && !report.contains("error")) uploads.drop(id);
  TRY(on_event(report));
  return {};
}

/// The error for an unknown field lists `names`, in this order.
Result<ListRequest> read_export_filter(const Json& query, std::initializer_list<const char*> names) {
  Fields fields(query);
  for (const char* name : names) fields.json(name);
  TRY(fields.finish());
  return api::parse_request(query, api::read_list_filter);
}

/// Sends a piece of an export that has these memories in it.
Result<> stream_export(access::ReadLog& log, const JsonCall& call, const char* content_type, std::string_view piece,
                       std::span<const Memory> memories) {
  access::GivenIds given;
  for (const Memory& memory : memories) given.found.push_back(memory.record.id);
  if (!is_in_person(call.caller)) log.add(call.caller, access::ReadKind::exported, given);
  return stream_piece(call.exchange, content_type, piece);
}

Answer export_lines(const Reads& reads, VaultReader& reader, access::ReadLog& log, const JsonCall& call) {
  ListRequest request = TRY(
      read_export_filter(call.fields, {"scope", "domain", "status", "user_id", "client", "kind", "pinned", "privacy"}));
  if (!call.fields.contains("status")) request.subset = vault::Selection::Subset::all;
  request.page.limit = kExportPageSize;
  HistoryExporter exporter(reader, call.caller);
  do {
    const auto page = TRY(reads.list(call.caller, request));
    std::string lines;
    for (const Memory& memory : page.items)
      lines += dump(importers::export_json(memory, TRY(exporter.history_of(memory)))) + "\n";
    TRY(stream_export(log, call, "application/x-ndjson", lines, page.items));
    request.page.cursor = page.next_cursor;
  } while (!request.page.cursor.empty());
  return {};
}

Answer export_pages(const Reads& reads, access::ReadLog& log, const JsonCall& call) {
  constexpr const char* kType = "text/markdown; charset=utf-8";
  ListRequest request = TRY(
      read_export_filter(call.fields, {"scope", "status", "user_id", "client", "kind", "pinned", "privacy", "domain"}));
  // Without `user_id` the pages are about one user. An empty `user_id` asks for all users.
  if (!call.fields.contains("user_id")) {
    request.filter.user_id = call.caller.user.empty() ? kDefaultUser : std::string_view(call.caller.user);
  }
  TRY(export_markdown(reads, call.caller, std::move(request),
                      std::bind_front(stream_export, std::ref(log), std::cref(call), kType)));
  return http::Response{.headers = {{"Content-Type", kType}}};
}

}  // namespace

void add_transfer_routes(RouteList& list, const Importer& importer, const importers::TranscriptTarget& transcripts,
                         const Reads& reads, VaultReader& reader) {
  list.add("GET", "/v1/export",
           {.name = "export_memories",
            .summary = "Stream every memory with its history, retired ones included, one to a line",
            .query = "MemoryFilter",
            .reply = "ExportedMemory",
            .reply_type = "application/x-ndjson"},
           [&, &log = list.read_log](const JsonCall& call) { return export_lines(reads, reader, log, call); });
  list.add("GET", "/v1/export/markdown",
           {.name = "export_markdown",
            .summary = "Stream a page for each domain, fenced for a model; by default up to `internal`",
            .query = "MemoryFilter",
            .reply = "Text",
            .reply_type = "text/markdown"},
           [&, &log = list.read_log](const JsonCall& call) { return export_pages(reads, log, call); });

  const auto import_items = [&](const JsonCall& call) -> Answer {
    const auto receipt =
        TRY(importer.import_items(call.caller, importers::read_import_request(call.caller, call.fields)));
    return http::json_response(importers::receipt_json(receipt),
                               receipt.status == TransactionStatus::pending ? 202 : 200);
  };
  list.add("POST", "/v1/import",
           {.name = "import_memories",
            .summary = "Add the memories that the vault lacks, and say what became of each",
            .role = Role::propose,
            .body = "Import",
            .reply = "ImportReceipt",
            .statuses = {200, 202}},
           import_items)
      .body_limit = kImportLimit;

  // With these two, the server reads a file for callers that cannot, such as the web app. Their bodies are not JSON.
  const auto uploads = std::make_shared<Uploads>();
  list.routes.push_back({.method = "POST",
                         .path = "/v1/import/uploads",
                         .handle = [uploads](api::Call& call) { return upload_piece(*uploads, call); },
                         .doc = {.name = "upload_file",
                                 .summary = "Send a piece of a large file to import",
                                 .role = Role::owner,
                                 .query = "UploadQuery",
                                 .body = "Bytes",
                                 .reply = "Upload"},
                         .body_limit = kPieceLimit});
  list.routes.push_back({.method = "POST",
                         .path = "/v1/import/file",
                         .handle = [&importer, &transcripts, uploads](
                                       api::Call& call) { return import_file(importer, transcripts, *uploads, call); },
                         .doc = {.name = "import_file",
                                 .summary = "Import a file of any known format, and stream the progress",
                                 .role = Role::owner,
                                 .query = "FileImport",
                                 .body = "Bytes",
                                 .reply = "ImportEvent",
                                 .reply_type = "application/x-ndjson"},
                         .body_limit = kPieceLimit});
}

void add_transfer_schemas(Json& all) {
  using namespace api::schema;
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
  const Properties refusal = {{"code", text(), "As in an error."}, {"cause", text()}, {"cause_keyed", message()}};
  const Properties personal = {{"topic", choice(kPersonalTopicNames)}, {"excerpt", text()}, {"kept_private", flag()}};
  const Properties saved = {{"title", or_null(text())},
                            {"recorded_at", or_null(text()), "Null if it is dated by the import."},
                            {"scope", text()},
                            {"kind", choice(kKindNames)},
                            {"status", choice(kStatusNames)},
                            {"privacy", choice(kPrivacyNames)}};
  const Json listed = reply(saved + Properties{{"content", text(), "At most its first 16 KiB."},
                                               {"truncated", flag()},
                                               {"is_personal", flag(), "Whether `open_personal` decides its level."}});
  const Json item = reply({{"outcome", choice(kImportOutcomeNames)}},
                          Properties{{"id", text()},
                                     {"note", text()},
                                     {"note_keyed", message()},
                                     {"fields", reply(saved), "How a new memory is saved."},
                                     {"personal", reply(personal), "A health or money detail in a new memory."}} +
                              refusal);
  all["ImportReceipt"] =
      reply({{"status", choice(kTransactionStatusNames)}, {"transactions", list(text())}, {"results", list(item)}});

  Json version = reply({{"content", text()},
                        {"changed_at", or_null(text()), "Null for an edit by hand that is not committed yet."},
                        {"changed_by", or_null(text()), "The client. Null for an edit by hand."},
                        {"approved_by", or_null(text())},
                        {"change", or_null(text()), "The outcome of the transaction."}});
  version["additionalProperties"] = true;
  Json line = all.at("Memory");
  line["properties"]["history"] = list(std::move(version));
  line["properties"]["history"]["description"] =
      "If it has changed: its versions with their fields, the present one first.";
  all["ExportedMemory"] = std::move(line);

  all["Bytes"] = {{"type", "string"}, {"contentMediaType", "application/octet-stream"}};
  all["UploadQuery"] = request({{"upload", text(), "From the reply to the first piece."},
                                {"offset", count(), "How many bytes were sent before."}});
  all["Upload"] = reply({{"upload", text()}, {"size", count()}});
  all["FileImport"] =
      request(Properties{{"upload", text(), "A file sent in pieces, in place of the body."},
                         {"name", text(), "The file's name."},
                         {"format", text(), "As `memoor import --format` takes it; by default detected."},
                         {"conversations", flag(), "Also keeps conversations, in `sessions`."},
                         {"list_new", flag(), "Also streams a `new` event for each new memory."}} +
              options);
  all["ImportEvent"] = reply(
      {{"event", choice(std::array<std::string_view, 6>{"progress", "skipped", "warning", "personal", "new", "done"})}},
      refusal + personal +
          Properties{
              {"where", text(), "The file, line and item."},
              {"memory", listed},
              {"done", count(), "Bytes read, of `total`."},
              {"total", count()},
              {"added", count()},
              {"pending", count()},
              {"present", count()},
              {"skipped", count()},
              {"personal", count(), "New memories with a health or money detail."},
              {"turns", named("KeptTurns"), "For transcripts."},
              {"format", text()},
              {"dry_run", flag()},
              {"unread_conversations", count()},
              {"unread_files", count()},
              {"unread_names", list(text()), "The first five of those files."},
              {"no_memories", text(), "If an export lacks the saved memories: why, and where to copy them from."},
              {"no_memories_keyed", message()},
              {"users", list(text()), "Users other than the default one; at most 20."},
              {"sample", list(text()), "The start of the first new memories, each after its title."},
              {"transactions", list(text())},
              {"error", named("Object"), "Why it stopped early, if it did."}});
}

}  // namespace memoor::rest
