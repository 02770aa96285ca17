#pragma once

#include <string>
#include <vector>

namespace memoor::cli {

/// Runs a command line, the program's name first. Gives the exit status: 0, 1 for a failure, or 2 for wrong usage.
int run(std::vector<std::string> words);

}  // namespace memoor::cli
