#include "support/log.hpp"

#include <re2/re2.h>

#include <atomic>
#include <cstdio>

#include "support/format.hpp"
#include "support/names.hpp"
#include "support/time.hpp"

namespace memoor {
namespace {

std::atomic<LogLevel> min_level = LogLevel::info;

}  // namespace

void set_log_level(LogLevel level) { min_level = level; }

void log(LogLevel level, std::string_view message) {
  if (level < min_level) return;
  // A record's file is named after its text, and an error from the disk or from Git names the file.
  static const RE2 record_file(R"(/[^/\n]*\.md\b)");
  std::string line(message);
  RE2::GlobalReplace(&line, record_file, "/….md");
  std::fputs(fmt("{} {}: {}\n", format_instant(now()), name_of(level), line).c_str(), stderr);
}

}  // namespace memoor
