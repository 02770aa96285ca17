#include "support/log.hpp"

#include <re2/re2.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <typeinfo>

#include "support/names.hpp"
#include "support/text.hpp"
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

std::unexpected<Error> report_exception(std::string_view what, const std::exception& thrown) {
  log(LogLevel::error, fmt("{} failed with an exception of type {}.", what, typeid(thrown).name()));
  return fail(Code::internal, msg("common.unexpected", "{} failed unexpectedly.", what),
              msg("common.try_or_report", "Try again, and report it if it keeps happening."));
}

void report_uncaught_exceptions() {
  std::set_terminate([] {
    try {
      if (const auto thrown = std::current_exception()) std::rethrow_exception(thrown);
    } catch (const std::exception& thrown) {
      report_exception("Memoor", thrown);
    } catch (...) {
      log(LogLevel::error, "Memoor failed with an exception of an unknown type.");
    }
    std::abort();
  });
}

}  // namespace memoor
