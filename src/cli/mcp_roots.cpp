#include "cli/mcp_roots.hpp"

#include <re2/re2.h>

#include "http/message.hpp"
#include "memory/project/checkout.hpp"

namespace memoor::cli {
namespace {

constexpr std::chrono::seconds kRootsWait{2};

/// An editor on Windows names a drive's folder, or one of WSL's, in its own way.
std::optional<Path> folder_of_root(const std::string& uri) {
  static const RE2 local(R"((?i)(?:file://(?:localhost|wsl(?:\$|\.localhost)/[^/]+)?|vscode-remote://[^/]*)(/.*))");
  static const RE2 drive(R"(/([A-Za-z]):(/.*)?)");
  std::string path, letter, rest;
  if (!RE2::FullMatch(http::percent_decode(uri).value_or(uri), local, &path)) return std::nullopt;
  return RE2::FullMatch(path, drive, &letter, &rest) ? fmt("/mnt/{}{}", ascii_lower(letter), rest) : path;
}

Path choose_folder(const Json& roots) {
  std::error_code ignored;
  const std::string here = std::filesystem::current_path(ignored) / "";
  std::vector<Path> folders;
  for (const Json& root : roots) {
    if (const auto folder = folder_of_root(text_of(root, "uri"))) folders.push_back(weakly_canonical(*folder, ignored));
  }
  const auto holds_us = [&](const Path& folder) { return here.starts_with((folder / "").string()); };
  if (folders.empty() || (std::ranges::any_of(folders, holds_us) && find_checkout("."))) return ".";
  const auto checkout =
      std::ranges::find_if(folders, [](const Path& folder) { return find_checkout(folder).has_value(); });
  return checkout != folders.end() ? *checkout : folders.front();
}

}  // namespace

std::optional<Json> McpRoots::observe(const Json& message) {
  const auto id = [this] { return fmt("memoor-roots-{}", requests_); };
  const std::string method = text_of(message, "method");
  if (method == "initialize")
    has_roots_ = member(member(member(message, "params"), "capabilities"), "roots").is_object();
  if (method.empty() && text_of(message, "id") == id()) {
    deadline_ = {};
    if (message.contains("result")) folder_ = choose_folder(member(member(message, "result"), "roots"));
  }
  if (!has_roots_ || (method != "notifications/initialized" && method != "notifications/roots/list_changed")) {
    return std::nullopt;
  }
  ++requests_;
  deadline_ = std::chrono::steady_clock::now() + kRootsWait;
  return std::optional<Json>(std::in_place, Json{{"jsonrpc", "2.0"}, {"id", id()}, {"method", "roots/list"}});
}

std::chrono::milliseconds McpRoots::wait_left() const {
  return std::max(std::chrono::ceil<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now()), {});
}

}  // namespace memoor::cli
