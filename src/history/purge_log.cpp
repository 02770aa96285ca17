#include "history/purge_log.hpp"

#include "support/crypto.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

std::string line_of(const LoggedPurge& purge) {
  const Json entry = {{"tag", purge.tag},
                      {"records", purge.records},
                      {"files", purge.files},
                      {"quotes", purge.cuts_quotes},
                      {"history", purge.keeps_private},
                      {"refuses_open", purge.refuses_open}};
  return dump(entry) + "\n";
}

std::set<std::string> digests_in(const Json& list) {
  std::set<std::string> digests;
  for (const Json& item : list) {
    if (item.is_string()) digests.insert(item.get<std::string>());
  }
  return digests;
}

}  // namespace

std::string purge_digest(std::string_view name) { return sha256(fmt("purged\n{}", name)).substr(0, 24); }

Result<std::vector<LoggedPurge>> read_purge_log(const Home& home) {
  const std::string text = TRY(read_file(home.purge_log())).value_or("");
  std::vector<LoggedPurge> purges;
  for (const std::string_view line : split(text, '\n')) {
    if (line.empty()) continue;
    const auto entry = parse_json(line);
    if (!entry)
      return fail(Code::unreadable_file, msg("common.damaged_file", "{} is damaged.", home.purge_log().string()));
    purges.push_back({text_of(*entry, "tag"), digests_in(member(*entry, "records")),
                      digests_in(member(*entry, "files")), member(*entry, "quotes") == true,
                      member(*entry, "history") == true, member(*entry, "refuses_open") == true});
  }
  return purges;
}

Result<> write_purge_log(const Home& home, std::span<const LoggedPurge> purges) {
  std::string text;
  for (const LoggedPurge& purge : purges) text += line_of(purge);
  return write_file(home.purge_log(), text);
}

Result<> log_purge(const Home& home, const PurgeOrder& order) {
  LoggedPurge purge{random_name(12), {}, {}, order.cuts_quotes, order.keeps_private, order.refuses_open};
  for (const std::string& id : order.found) purge.records.insert(purge_digest(id));
  for (const std::string& name : order.files) purge.files.insert(purge_digest(name));
  // The earlier lines are not parsed, so that a damaged log stops no purge.
  return write_file(home.purge_log(), TRY(read_file(home.purge_log())).value_or("") + line_of(purge));
}

}  // namespace memoor
