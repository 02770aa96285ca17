#include "api/requests.hpp"

#include "record/secrets.hpp"
#include "record/submission.hpp"
#include "support/crypto.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::api {
namespace {

constexpr size_t kMaxReasonBytes = 2'000;

/// Names a request in the audit log, even if it cannot be parsed.
AuditLabel label_of_body(const Envelope& envelope, const Json& body) {
  const auto member = [&](const char* name) {
    const auto found = body.find(name);
    return found != body.end() && found->is_string() ? found->get<std::string>() : "";
  };
  switch (envelope.form) {
    case Form::memory:
    case Form::batch: return {"ADD"};
    case Form::patch: return {"UPDATE", envelope.record_id};
    case Form::removal: return {"ARCHIVE", envelope.record_id};
    default: break;
  }
  const auto operation = parse_name<Operation>(member("operation"));
  return {operation ? std::string(name_of(*operation)) : "TRANSACTION", member("record_id")};
}

}  // namespace

const Json& or_empty(const Json& request) {
  static const Json empty = Json::object();
  return request.is_null() ? empty : request;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

std::string read_text(Fields& fields, std::string_view name) {
  return std::string(trim(fields.text(name).value_or("")));
}

std::string read_scope(Fields& fields, std::string_view name) {
  const std::string text = read_text(fields, name);
  if (text.empty()) return "";
  const auto scope = parse_scope(text);
  if (!scope) fields.reject(name, msg("expected.scope", "a scope"), scope.error().hint);
  return scope.value_or("");
}

std::vector<std::string> read_domains(Fields& fields, std::string_view name) {
  std::vector<std::string> domains = fields.list(name).value_or(std::vector<std::string>());
  for (std::string& text : domains) {
    auto domain = parse_domain(text);
    if (!domain) fields.reject(name, msg("expected.domains", "made of domains' names"), domain.error().hint);
    text = domain.value_or("");
  }
  return domains;
}

PageRequest read_page(Fields& fields) {
  PageRequest page;
  page.limit = fields.integer("limit", 1, 1'000).value_or(page.limit);
  page.cursor = read_text(fields, "cursor");
  return page;
}

MemoryFilter read_filter(Fields& fields) {
  return {read_scope(fields, "scope"), read_text(fields, "user_id"), read_domains(fields, "domain"),
          read_text(fields, "client")};
}

ListRequest read_list_filter(Fields& fields) {
  using Subset = vault::Selection::Subset;
  ListRequest request{.privacy = fields.choice<Privacy>("privacy"), .filter = read_filter(fields)};
  const std::string status = read_text(fields, "status");
  request.status = parse_name<Status>(status);
  if (status == "pending") {
    request.subset = Subset::proposed;
  } else if (status == "all") {
    request.subset = Subset::all;
  } else if (!status.empty() && !request.status) {
    fields.reject("status", msg("expected.status", "a record's status, `pending` or `all`"));
  }
  request.kind = fields.choice<Kind>("kind");
  request.pinned = fields.flag("pinned");
  return request;
}

RecallRequest read_recall(Fields& fields) {
  RecallRequest request;
  request.privacy = fields.choice<Privacy>("privacy");
  request.scope = read_scope(fields, "scope");
  request.query = read_text(fields, "query");
  request.min_score = fields.number("min_score", 0, 1);
  request.limit = fields.integer("limit", 1, 100).value_or(request.limit);
  if (const auto tokens = fields.integer("max_tokens", 1, INT32_MAX)) request.max_tokens = *tokens;
  request.cross_scope = fields.flag("cross_scope").value_or(false);
  request.explain = fields.flag("explain").value_or(false);
  request.reasons = fields.flag("reasons").value_or(false);
  request.user_id = read_text(fields, "user_id");
  request.as_of = fields.timestamp("as_of").transform(&Timestamp::end);
  request.include_history = fields.flag("include_history").value_or(false);
  request.domains = read_domains(fields, "domains");
  return request;
}

sessions::PastWorkRequest read_past_work(Fields& fields) {
  sessions::PastWorkRequest request{read_text(fields, "query"), read_scope(fields, "scope"),
                                    read_text(fields, "user_id"), fields.flag("cross_scope").value_or(false)};
  request.limit = fields.integer("limit", 1, 100).value_or(request.limit);
  return request;
}

void read_write_options(Fields& fields, const Json& request, std::string_view operation, const std::string& key,
                        WriteOptions& options, bool takes_dry_run) {
  options.reason = read_text(fields, "reason");
  if (options.reason.size() > kMaxReasonBytes)
    fields.reject("reason", msg("expected.short_reason", "at most 2,000 bytes long"));
  options.dry_run = takes_dry_run && fields.flag("dry_run").value_or(false);
  options.key = key;
  options.secret_scan = refuse_secrets(request, key);
  if (!request.is_object()) return;
  std::map<std::string, std::string> members;
  for (auto member = request.begin(); member != request.end(); ++member) members[member.key()] = dump(*member);
  members.erase("dry_run");
  options.fingerprint = sha256(fmt("{}{}", operation, dump(members))).substr(0, 32);
}

Result<Receipts> submit(const Writes& writes, const access::Client& caller, const Envelope& envelope,
                        const Json& body) {
  return writes.submit(caller, read_submission(envelope, body), label_of_body(envelope, body));
}

}  // namespace memoor::api
