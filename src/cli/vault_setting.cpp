#include "cli/vault_setting.hpp"

#include "cli/config_file.hpp"
#include "cli/connect/app_file.hpp"
#include "cli/setting.hpp"
#include "support/text.hpp"

namespace memoor::cli {

Result<Path> vault_in_config(const Path& file, const Home& home) {
  std::string name = home.default_vault();
  for (const ConfigEntry& entry : TRY(read_config_file(file))) {
    if (entry.table.empty() && entry.key == "vault" && entry.value.is_string()) name = entry.value.get<std::string>();
  }
  return resolve_path(name, home.top());
}

Result<std::string> config_with_vault(const Path& file, const Path& vault) {
  const std::string text = TRY(read_file(file)).value_or("");
  const size_t mark = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  const auto changed = kTomlSyntax.set(text.substr(mark), {"vault"}, vault.string());
  if (changed) return text.substr(0, mark) + *changed;
  return fail(Code::invalid_request, fmt("{} cannot be changed: {}.", file.string(), changed.error().message));
}

}  // namespace memoor::cli
