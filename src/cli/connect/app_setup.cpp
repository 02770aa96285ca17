#include "cli/connect/app_setup.hpp"

#include "access/client.hpp"
#include "cli/connect/hook_settings.hpp"
#include "cli/setting.hpp"

namespace memoor::cli {
namespace {

/// Null if there is none, or it is revoked.
Result<Json> client_named(Connection& connection, const std::string& name) {
  const Json listing = TRY(connection.get("/v1/clients"));
  for (const Json& client : member(listing, "clients")) {
    if (text_of(client, "name") == compose(trim(name)) && member(client, "revoked_at").is_null()) return client;
  }
  return Json();
}

Result<bool> holds_token(const Context& context, const Json& client, const std::string& token) {
  if (!token.starts_with(access::kTokenPrefix)) return false;
  Connection connection(context.arguments, context.settings);
  connection.act_as(token);
  const auto status = connection.get("/v1/status");
  if (!status && status.error().code != Code::unauthorized) return std::unexpected(status.error());
  return status && member(*status, "client") == member(client, "author");
}

Json with_token_state(Json grant, std::string_view token_is) {
  grant["token_is"] = token_is;
  return grant;
}

}  // namespace

Result<Json> grant_for(const Context& context, const std::string& name, const std::string& known) {
  Connection& connection = context.connection;
  Json rights = context.arguments.request();
  Json client = TRY(client_named(connection, name));
  if (parse_name<access::Role>(text_of(rights.contains("role") ? rights : client, "role")) == access::Role::owner) {
    return fail(Code::invalid_request, "An AI client is never an owner, who could approve its own proposals.",
                "Give it --role write at most.");
  }
  if (client.is_null()) {
    rights.emplace("role", "write");
    rights["name"] = name;
    return with_token_state(TRY(connection.post("/v1/clients", rights)), "new");
  }

  const bool rotates = context.arguments.has("--rotate");
  const bool keeps = !rotates && TRY(holds_token(context, client, known));
  if (!keeps && !rotates && !member(client, "last_used_at").is_null()) {
    return fail(Code::already_exists, fmt("The client {} is in use, and its token cannot be shown again.", quote(name)),
                "--rotate replaces its token, which ends the old one. --name makes a second client beside it.");
  }
  const std::string route = "/v1/clients/" + percent_encode(text_of(client, "name"));
  std::replace(rights.begin(), rights.end(), Json(""), Json());
  if (!rights.empty()) client = TRY(connection.call("PATCH", route, rights));
  if (!keeps) return with_token_state(TRY(connection.post(route + "/rotate")), "replaced");
  client["token"] = known;
  return with_token_state(std::move(client), "kept");
}

std::string describe_grant(const Json& client) {
  const std::string token_is = text_of(client, "token_is");
  return describe_client(client) + (token_is == "kept" ? " It keeps its token."
                                    : token_is == "replaced"
                                        ? " It has a new token, and the earlier one no longer works."
                                        : "");
}

Result<Json> AppSetup::connect() {
  TRY(find_files());
  // A trial edit comes first, so that any failure happens before the old token is replaced.
  if (wanted_.writes) TRY(edit_files("", Saving::no));
  Json outcome;
  outcome["client"] = TRY(grant_for(context_, name_, known_token()));
  const std::string token = text_of(outcome["client"], "token");
  if (!servers_.empty()) outcome["file"] = servers_.string();
  if (wanted_.hooks) outcome["hook_file"] = hook_file_.string();
  if (wanted_.writes) {
    outcome["client"].erase("token");
    outcome["done"] = TRY(edit_files(token, Saving::yes));
    return outcome;
  }
  if (app_.link != nullptr) outcome["link"] = app_.link(launch_.entry(token));
  AppFile servers(*app_.syntax), hooks(kJsonSyntax);
  TRY(edit(servers, shares_file() ? servers : hooks, token));
  outcome["configuration"] = servers.text();
  if (!hooks.text().empty()) outcome["hook"] = hooks.text();
  return outcome;
}

Result<std::vector<std::string>> AppSetup::disconnect() {
  TRY(find_files());
  std::vector<std::string> done;
  Connection& connection = context_.connection;
  // The token in the file may be that of a client with another name.
  if (const std::string token = known_token(); !token.empty() && !context_.arguments.has("--name")) {
    const Json listing = TRY(connection.get("/v1/clients"));
    for (const Json& client : member(listing, "clients")) {
      if (member(client, "role") != "owner" && TRY(holds_token(context_, client, token)))
        name_ = text_of(client, "name");
    }
  }
  if (!TRY(client_named(connection, name_)).is_null()) {
    if (!connection.is_remote()) TRY(connection.post("/local/follow", {{"client", name_}, {"folder", ""}}));
    TRY(connection.call("DELETE", "/v1/clients/" + percent_encode(name_), Json::object()));
    done.push_back(fmt("Revoked the client {}.", name_));
  }
  if (servers_.empty()) return done;
  std::vector<AppFile> files = TRY(open_files());
  TRY(remove_entry(files.front(), app_));
  if (wanted_.hooks) TRY(remove_hooks(files.back(), app_));
  for (const AppFile& file : files) {
    if (!file.is_changed()) continue;
    TRY(file.check_writable());
    done.push_back(TRY(file.save(AppFile::Holds::no_token)));
  }
  return done;
}

Result<> AppSetup::find_files() {
  if (app_.file.empty()) return {};
  const auto named = context_.arguments.find("--file");
  const auto found = named ? resolve_path(*named, ".") : launch_.servers_file();
  if (!found && wanted_.writes) return std::unexpected(found.error());
  if (std::error_code ignored; found) servers_ = std::filesystem::absolute(*found, ignored);
  hook_file_ = shares_file() ? servers_ : resolve_path(TRY(local_path(app_, app_.hooks)), ".");
  return {};
}

std::string AppSetup::known_token() const {
  const auto file = AppFile::open(servers_, *app_.syntax);
  return file ? token_in(*file, app_).value_or("") : "";
}

/// A hook has no token. On this machine it names its client, and for a remote server it reads the app's entry.
Result<> AppSetup::edit(AppFile& servers, AppFile& hooks, std::string_view token) const {
  TRY(put_entry(servers, app_, launch_.entry(token)));
  if (!wanted_.hooks) return {};
  std::vector<std::string> words = {std::string(app_.name)};
  if (!launch_.is_remote()) words.insert(words.end(), {"--as", name_});
  if (launch_.is_remote() && context_.arguments.has("--file")) words.insert(words.end(), {"--file", servers_});
  return put_hooks(hooks, app_, launch_.hook_command(words));
}

/// The file of the servers, and then that of the hooks if it is another.
Result<std::vector<AppFile>> AppSetup::open_files() const {
  std::vector<AppFile> files;
  files.push_back(TRY(AppFile::open(servers_, *app_.syntax)));
  if (!shares_file()) files.push_back(TRY(AppFile::open(hook_file_, kJsonSyntax)));
  return files;
}

/// Reads the files anew each time, since a running app may write them.
Result<std::vector<std::string>> AppSetup::edit_files(std::string_view token, Saving saving) const {
  std::vector<AppFile> files = TRY(open_files());
  TRY(edit(files.front(), files.back(), token));
  std::vector<std::string> done;
  for (const AppFile& file : files) {
    TRY(file.check_writable());
    if (saving == Saving::no) continue;
    done.push_back(TRY(file.save(done.empty() ? AppFile::Holds::token : AppFile::Holds::no_token)));
  }
  return done;
}

}  // namespace memoor::cli
