#include "importers/routes.hpp"

#include <mutex>
#include <thread>

#include "http/address.hpp"
#include "importers/import.hpp"
#include "support/crypto.hpp"
#include "support/fields.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/sleep.hpp"
#include "transfer/transfer.hpp"

namespace memoor::importers {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kPieceLimit = 16 * api::kMebibyte;
constexpr size_t kMaxUploads = 4;
constexpr auto kUploadLife = std::chrono::minutes(30);

std::unexpected<Error> no_such_upload() {
  return fail(Code::not_found, "The upload is unknown, or was left unused for 30 minutes.", "Send the file again.");
}

/// Files that arrive in pieces. Each is dropped once it is imported or lies unused.
class Uploads {
 public:
  /// An empty id starts one.
  Result<Json> append(std::string id, uint64_t offset, std::string_view piece) {
    const std::scoped_lock lock(mutex_);
    if (id.empty()) {
      if (held_.size() == kMaxUploads) {
        held_.erase(std::ranges::min_element(held_, {}, [](const auto& one) { return one.second.used; }));
      }
      auto spool = std::make_shared<Spool>(TRY(Spool::make()));
      id = random_name(20);
      held_[id] = {std::move(spool), Clock::now()};
      if (!sweeper_.joinable()) sweeper_ = std::jthread([this](const std::stop_token& stop) { sweep(stop); });
    }
    const auto spool = TRY(touch(id));
    if (offset != spool->size()) {
      return fail(Code::invalid_request, fmt("`offset` must be {}, the size of the upload so far.", spool->size()));
    }
    TRY(spool->append(piece));
    return Json{{"upload", id}, {"size", spool->size()}};
  }

  Result<std::shared_ptr<Spool>> find(const std::string& id) {
    const std::scoped_lock lock(mutex_);
    return touch(id);
  }

  void drop(const std::string& id) {
    const std::scoped_lock lock(mutex_);
    held_.erase(id);
  }

 private:
  struct Upload {
    std::shared_ptr<Spool> spool;
    Clock::time_point used;
  };

  Result<std::shared_ptr<Spool>> touch(const std::string& id) {
    const auto found = held_.find(id);
    if (found == held_.end()) return no_such_upload();
    found->second.used = Clock::now();
    return found->second.spool;
  }

  void sweep(const std::stop_token& stop) {
    while (interruptible_sleep(std::chrono::minutes(1), stop)) {
      const std::scoped_lock lock(mutex_);
      std::erase_if(held_, [](const auto& one) { return Clock::now() - one.second.used > kUploadLife; });
    }
  }

  std::mutex mutex_;
  std::map<std::string, Upload> held_;
  std::jthread sweeper_;
};

Result<http::Response> take_piece(Uploads& uploads, api::Call& call) {
  TRY(require_role(call.caller, access::Role::owner, "upload a file"));
  const Json query = TRY(http::parse_query(call.request.query));
  Fields fields(query);
  const std::string id = fields.text("upload").value_or("");
  const auto offset = static_cast<uint64_t>(fields.integer("offset", 0, kMaxSourceBytes).value_or(0));
  TRY(fields.finish());
  return http::json_response(TRY(uploads.append(id, offset, call.body)));
}

Result<http::Response> import_file(const Transfer& transfer, Uploads& uploads, api::Call& call) {
  TRY(require_role(call.caller, access::Role::owner, "upload a file"));
  Json options = TRY(http::parse_query(call.request.query));
  Fields fields(options);
  const std::string id = fields.text("upload").value_or(""), name = fields.text("name").value_or("input");
  options.erase("upload");
  options.erase("name");
  if (!id.empty() && !call.body.empty()) return fail(Code::invalid_request, "Send either `upload` or a body.");
  const auto spool = id.empty() ? std::make_shared<Spool>(TRY(Spool::make())) : TRY(uploads.find(id));
  if (id.empty()) TRY(spool->append(call.body));

  const Channels channels{.send =
                              [&](const Json& request) {
                                return transfer.import_records(call.caller, request).transform([](const auto& one) {
                                  return to_json(one);
                                });
                              },
                          .tell = [&](const Json& event) -> Result<> {
                            if (call.exchange.streamed_status() == 0)
                              TRY(call.exchange.begin(200, {{"Content-Type", "application/x-ndjson"}}));
                            return call.exchange.write(dump(event) + "\n");
                          }};
  const Json report = TRY(run_import(TRY(Source::open(spool->path(), name, false)), options, channels));
  if (report.at("dry_run") == false && !report.contains("error")) uploads.drop(id);
  TRY(channels.tell(report));
  return {};
}

}  // namespace

api::Routes routes(const Service& service) {
  const auto uploads = std::make_shared<Uploads>();
  return {{.method = "POST",
           .path = "/v1/import/uploads",
           .handle = [uploads](api::Call& call) { return take_piece(*uploads, call); },
           .doc = {.name = "upload_file",
                   .summary = "Send a piece of a large file to import",
                   .role = access::Role::owner,
                   .query = "UploadQuery",
                   .body = "Bytes",
                   .reply = "Upload"},
           .body_limit = kPieceLimit},
          {.method = "POST",
           .path = "/v1/import/file",
           .handle = [uploads,
                      transfer = service.transfer()](api::Call& call) { return import_file(transfer, *uploads, call); },
           .doc = {.name = "import_file",
                   .summary = "Import a file of any known format, and stream the progress",
                   .role = access::Role::owner,
                   .query = "FileImport",
                   .body = "Bytes",
                   .reply = "ImportEvent",
                   .reply_type = "application/x-ndjson"},
           .body_limit = kPieceLimit}};
}

}  // namespace memoor::importers
