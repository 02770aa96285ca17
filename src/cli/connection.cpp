#include "cli/connection.hpp"

#include "api/checkout_header.hpp"
#include "cli/model.hpp"
#include "cli/server_time.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

/// How many times one call may find that the owner process has gone.
constexpr int kAttempts = 8;
/// Reindexing a large vault sends nothing until it is done.
constexpr auto kStallTimeout = std::chrono::minutes(10);

std::unexpected<Error> unexpected_reply(std::string_view what) {
  return fail(Code::upstream_failed, fmt("The server answered with {}.", what),
              "Check that --url names a Memoor server, such as http://127.0.0.1:8001.");
}

/// The address without the `/`, `/v1` or `/mcp` that people often leave on it.
std::string base_of(std::string_view url) {
  while (url.ends_with('/')) url.remove_suffix(1);
  if (url.ends_with("/v1")) url.remove_suffix(3);
  if (url.ends_with("/mcp") && !url.ends_with("//mcp")) url.remove_suffix(4);
  return std::string(url);
}

Code code_named(std::string_view name) {
  for (int number = 0; number <= static_cast<int>(Code::unavailable); ++number) {
    if (name_of(static_cast<Code>(number)) == name) return static_cast<Code>(number);
  }
  return Code::upstream_failed;
}

}  // namespace

std::string with_query(std::string_view route, const Json& query) {
  std::string url(route);
  for (auto field = query.begin(); field != query.end(); ++field) {
    url += fmt("{}{}={}", field == query.begin() ? '?' : '&', field.key(), percent_encode(text_of(query, field.key())));
  }
  return url;
}

Connection::Connection(const Arguments& arguments, const Settings& settings)
    : arguments_(arguments),
      settings_(settings),
      remote_(arguments.find("--url").or_else([] { return get_env("MEMOOR_URL"); }).transform(base_of)) {
  if (const auto token = get_env("MEMOOR_TOKEN")) act_as(*token);
}

void Connection::act_as(std::string token) {
  headers_ = {{"Authorization", fmt("Bearer {}", trim(token))}};
  token_ = std::move(token);
}

bool Connection::is_served() {
  if (remote_) return true;
  const auto owner = owner_ ? owner_ : find_owner().value_or(std::nullopt);
  return owner && owner->is_server();
}

Result<std::optional<OwnerInfo>> Connection::find_owner() {
  if (!run_folder_) run_folder_ = TRY(RunFolder::open(settings_.service.home));
  return run_folder_->find_owner(client_);
}

Result<OwnerInfo> Connection::find_or_start_owner() {
  // A command never changes vault midway. If it has not named a vault, it uses the running server's.
  const bool vault_fixed = owner_ || settings_.vault_named;
  const OwnerInfo wanted{.vault = owner_ ? owner_->vault : settings_.service.vault,
                         .settings = settings_.fingerprint,
                         .skips_model = !may_download_ && model_is_missing(settings_.service.embedding)};
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    if (const auto found = TRY(find_owner())) {
      if (found->is_server() && vault_fixed && found->vault != wanted.vault) {
        return already_served_error(
            *found, fmt("To use {}, stop that server or give it a --home of its own.", wanted.vault.string()));
      }
      // Settings must match only at first. Otherwise two commands could replace each other's owner for ever.
      const bool needs_same_settings = attempt == 0 && !owner_;
      if (found->is_server() || (needs_same_settings ? found->can_act_as(wanted) : found->vault == wanted.vault))
        return *found;
    }
    std::error_code ignored;
    const bool is_new = !std::filesystem::exists(wanted.vault / ".git", ignored);
    TRY(start_in_background(arguments_.program(), settings_.service.home.top(), wanted, run_folder_->log_file()));
    if (is_new) eprint(fmt("Created a vault at {}.", wanted.vault.string()));
  }
  return fail(Code::unavailable, "The process that owns the vault could not be reached.",
              fmt("See {}, or run `memoor serve` to watch it start.", run_folder_->log_file().string()));
}

Result<http::Reply> Connection::send(http::Call call) {
  call.url.insert(0, remote_ ? *remote_ : kLocalOrigin);
  call.headers.insert(call.headers.end(), headers_.begin(), headers_.end());
  if (checkout_) call.headers.emplace_back(api::kCheckoutHeader, api::write_checkout(*checkout_));
  call.stall_timeout = kStallTimeout;
  if (remote_) {
    return client_.send(call).transform_error([](Error error) {
      if (error.hint.empty()) error.hint = "Check --url or MEMOOR_URL, and that the server is running.";
      return error;
    });
  }
  for (int attempt = 1;; ++attempt) {
    if (!owner_ || attempt > 1) owner_ = TRY(find_or_start_owner());
    call.socket = run_folder_->socket(owner_->vault);
    auto reply = client_.send(call);
    if (reply || reply.error().code != Code::upstream_failed || attempt == kAttempts) return reply;
  }
}

Result<Json> Connection::json_of(http::Call call) {
  const http::Reply reply = TRY(send(std::move(call)));
  if (const auto zone = http::find_header(reply.headers, "memoor-timezone")) use_server_zone(*zone);
  Json body = parse_json(reply.body).value_or(Json());
  if (reply.status / 100 == 2) {
    if (body.is_object()) return body;
    return unexpected_reply("something other than a JSON object");
  }
  Error error = error_in(body);
  if (error.message.empty()) return unexpected_reply(fmt("status {}", reply.status));
  if (error.code == Code::unauthorized && !token_) {
    error.hint = "Put a token in MEMOOR_TOKEN. `memoor client add` makes one, on the server's machine.";
  } else if ((error.code == Code::unauthorized || error.code == Code::forbidden) && token_ && !remote_) {
    error.hint = "MEMOOR_TOKEN is set, so this ran as that client. Unset it to act as the owner.";
  }
  return std::unexpected(std::move(error));
}

Result<Json> Connection::get(std::string_view route, const Json& query) {
  return json_of({.url = with_query(route, query)});
}

Result<Json> Connection::call(std::string_view method, std::string_view route, const Json& body,
                              http::Headers headers) {
  headers.emplace_back("Content-Type", "application/json");
  return json_of({std::string(method), std::string(route), std::move(headers), dump(body)});
}

Result<Json> Connection::write(std::string_view method, std::string_view route, const Json& body) {
  return call(method, route, body, {{"Idempotency-Key", random_name(16)}});
}

Error error_in(const Json& reply) {
  const Json& body = member(reply, "error");
  Error error{code_named(text_of(body, "code")), text_of(body, "message"), text_of(body, "hint")};
  if (body.is_object()) {
    auto details = std::make_shared<Json>(body);
    details->erase("hint");
    error.details = std::move(details);
  }
  return error;
}

}  // namespace memoor::cli
