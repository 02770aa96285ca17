#include "cli/connect/gateway_setup.hpp"

#include "cli/connect/app_setup.hpp"

namespace memoor::cli {
namespace {

/// The upstream to add, by its table's name. Open WebUI needs one only if there is none, and mostly runs on Ollama.
Json upstream_for(const App& app, const gateway::Options& gateway) {
  const std::string name = app.name == "deepseek" ? "deepseek" : "ollama";
  if (std::ranges::contains(gateway.upstreams, "upstreams." + name, &gateway::Upstream::name) ||
      (app.name == "open-webui" && !gateway.upstreams.empty()))
    return Json::object();
  if (name == "deepseek")
    return {{name, {{"base", "https://api.deepseek.com"}, {"models", Json::array({"deepseek-*"})}}}};
  Json upstream = {{"base", "http://127.0.0.1:11434"}, {"placement", "user"}};
  // Another upstream already takes the models that none names, so this one takes those with a tag, such as `qwen3:8b`.
  if (std::ranges::any_of(gateway.upstreams, [](const auto& other) { return other.models.empty(); })) {
    upstream["models"] = Json::array({"*:*"});
  }
  return {{name, upstream}};
}

void print_steps(const Context& context, const App& app, const Json& outcome) {
  const std::string base = text_of(outcome, "base_url"), token = text_of(member(outcome, "client"), "token");
  eprint(describe_grant(member(outcome, "client")));
  print_lines(member(outcome, "done"));
  if (outcome.contains("configuration")) {
    eprint(fmt("Add this to {}, or let --write do so:\n", context.settings.config_file().string()));
    print(text_of(outcome, "configuration"));
  }
  if (member(outcome, "needs_key") == true) {
    eprint(
        "Under [upstreams.deepseek], add your DeepSeek key as `key = \"...\"`. --write takes it from "
        "DEEPSEEK_API_KEY.");
  }
  eprint("Start `memoor serve`, or start it again if it runs.");
  if (app.name == "open-webui") {
    eprint("In Open WebUI, add an OpenAI connection under Admin Settings, and turn its own Ollama connection off:\n");
  } else {
    eprint(fmt("In your chat app, use these in place of {}'s own address and key:\n", app.title));
  }
  eprint(fmt("  URL      {}/v1{}\n  API key  {}\n", base,
             app.name == "ollama" ? fmt(" (or {} for Ollama's own API)", base) : "", token));
  eprint(app.last_step);
}

}  // namespace

Result<> connect_gateway(const Context& context, const App& app) {
  const Settings& settings = context.settings;
  const bool writes = context.arguments.has("--write");
  TRY(require_local(context));
  Json upstreams = upstream_for(app, settings.gateway);
  const auto key = get_env("DEEPSEEK_API_KEY");
  const bool has_deepseek = upstreams.contains("deepseek");
  if (has_deepseek && writes && key) upstreams["deepseek"]["key"] = *key;
  AppFile file = writes ? TRY(AppFile::open(settings.config_file(), kTomlSyntax)) : AppFile(kTomlSyntax);
  TRY(file.merge({"server"}, {{"gateway", true}}));
  for (auto one = upstreams.begin(); one != upstreams.end(); ++one) TRY(file.merge({"upstreams", one.key()}, *one));
  if (writes) TRY(file.check_writable());

  const api::ListenOptions& server = settings.server;
  const std::string& url = server.public_url;
  Json outcome;
  outcome["client"] = TRY(grant_for(context, context.arguments.find("--name").value_or(std::string(app.name)), ""));
  outcome["base_url"] = url.empty() ? "http://" + http::authority(server.host == "0.0.0.0" ? "127.0.0.1" : server.host,
                                                                  server.port.value_or(0))
                                    : url.substr(0, url.find_last_not_of('/') + 1);
  outcome["needs_key"] = has_deepseek && !(writes && key);
  if (writes) {
    outcome["done"].push_back(TRY(file.save(AppFile::Holds::token)));
  } else {
    outcome["configuration"] = file.text();
  }
  return present(context, outcome, [&](const Json&) { print_steps(context, app, outcome); });
}

}  // namespace memoor::cli
