#include "cli/connect/hook_settings.hpp"

#include <re2/re2.h>

#include <ranges>

namespace memoor::cli {
namespace {

/// The hook keeps a shorter deadline of its own.
constexpr int kTimeoutSeconds = 5;

Keys keys_of_event(const App& app, std::string_view event) {
  return {std::string(app.hook_style == HookStyle::antigravity ? kEntryName : "hooks"), std::string(event)};
}

/// Where Memoor's handler is among an event's, if it is there. `memoor context` as a start hook counts too.
std::optional<Keys> find_handler(const Json& list, Keys keys, const App& app) {
  const RE2 ours(fmt("(?:memoor-hook'?| hook| context --hook --as) {}(?: |$)", app.name));
  for (size_t at = 0; list.is_array() && at < list.size(); ++at) {
    keys.push_back(std::to_string(at));
    if (RE2::PartialMatch(text_of(list[at], "command"), ours)) return keys;
    keys.emplace_back("hooks");
    if (auto found = find_handler(member(list[at], "hooks"), keys, app)) return found;
    keys.resize(keys.size() - 2);
  }
  return std::nullopt;
}

Json handler_of(const App& app, std::vector<std::string> command, std::string_view event) {
  if (app.hook_style == HookStyle::antigravity) command.insert(command.end(), {"--event", std::string(event)});
  Json handler;
  if (app.hook_style != HookStyle::cursor) handler["type"] = "command";
  // If the program is gone, the shell's own status would make Gemini CLI refuse every prompt.
  handler["command"] =
      join(std::ranges::to<std::vector>(command | std::views::transform(shell_quote)), " ") + " || true";
  handler["timeout"] = kTimeoutSeconds * (app.hook_style == HookStyle::grouped_in_milliseconds ? 1'000 : 1);
  return handler;
}

}  // namespace

Result<> put_hooks(AppFile& file, const App& app, const std::vector<std::string>& command) {
  if (app.hook_style == HookStyle::opencode) {
    constexpr std::string_view kPlace = "\"HOOK_COMMAND\"";
    const std::string words = dump(command);
    file.replace(std::string(kOpenCodePlugin)
                     .replace(kOpenCodePlugin.find(kPlace), kPlace.size(), words.substr(1, words.size() - 2)));
    return {};
  }
  if (app.hook_style == HookStyle::cursor && TRY(file.find({"version"})).is_null()) TRY(file.merge({"version"}, 1));
  for (const std::string_view event : split(app.hook_events, ' ')) {
    Keys keys = keys_of_event(app, event);
    const Json list = TRY(file.find(keys)), handler = handler_of(app, command, event);
    if (!list.is_null() && !list.is_array()) return file.refuse(fmt("`{}` in it is not a list", event));
    if (const auto found = find_handler(list, keys, app)) {
      TRY(file.merge(*found, handler));
      continue;
    }
    const bool is_grouped = app.hook_style <= HookStyle::grouped_in_milliseconds;
    const Json added = is_grouped ? Json{{"hooks", Json::array({handler})}} : handler;
    if (list.is_array()) keys.push_back(std::to_string(list.size()));
    TRY(file.merge(keys, list.is_array() ? added : Json::array({added})));
  }
  return {};
}

Result<> remove_hooks(AppFile& file, const App& app) {
  if (app.hook_style == HookStyle::opencode) {
    file.replace("");
    return {};
  }
  for (const std::string_view event : split(app.hook_events, ' ')) {
    const Keys keys = keys_of_event(app, event);
    while (auto found = find_handler(TRY(file.find(keys)), keys, app)) {
      // A group that has no other handler goes too, with its matcher.
      const bool is_alone =
          found->size() > keys.size() + 1 && TRY(file.find({found->begin(), found->end() - 1})).size() == 1;
      if (is_alone) found->resize(found->size() - 2);
      TRY(file.remove(*found));
    }
  }
  return {};
}

}  // namespace memoor::cli
