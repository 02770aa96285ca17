#include "support/exceptions.hpp"

#include <cstdlib>
#include <typeinfo>

#include "support/format.hpp"
#include "support/log.hpp"

namespace memoor {

std::unexpected<Error> report_exception(std::string_view what, const std::exception& thrown) {
  log(LogLevel::error, fmt("{} failed with an exception of type {}.", what, typeid(thrown).name()));
  return fail(Code::internal, fmt("{} failed unexpectedly.", what), "Try again, and report it if it keeps happening.");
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
