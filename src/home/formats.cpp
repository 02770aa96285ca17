#include "home/formats.hpp"

#include <charconv>

#include "git/work_tree.hpp"
#include "record/layout.hpp"
#include "record/policy_file.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// Raise it with any change to a file or table in `state/` that an older Memoor would misread.
constexpr int kStateFormat = 2;

Path format_file(const Path& state) { return state / "format"; }

Result<> check_state_format(const Path& state) {
  const auto text = TRY(read_file(format_file(state)));
  if (!text) return {};
  const std::string_view digits = trim(*text);
  int format = 0;
  if (std::from_chars(digits.begin(), digits.end(), format).ptr != digits.end() || format < 1) {
    return fail(Code::unreadable_file, fmt("{} does not hold a format number.", format_file(state).string()),
                "Restore it from a backup, or delete it if no newer Memoor has used this home.");
  }
  if (format <= kStateFormat) return {};
  return fail(Code::unreadable_file,
              fmt("{} was written by a newer Memoor: it has format {}, and this one reads up to {}.", state.string(),
                  format, kStateFormat),
              "Upgrade Memoor, or restore a backup from before the newer one ran.");
}

}  // namespace

Result<> check_formats(const Path& vault, const Path& state) {
  TRY(check_state_format(state));
  return check_vault_format(read_file(vault / kPolicyPath, vault::kMaxPageBytes).value_or("").value_or(""));
}

Result<> mark_format(const Path& state) {
  const std::string mark = fmt("{}\n", kStateFormat);
  return TRY(read_file(format_file(state))) == mark ? Result<>() : write_file(format_file(state), mark);
}

}  // namespace memoor
