#pragma once

#include <string>

namespace memoor {

/// A page's prose without the advice that a new vault's pages start with, which is not the owner's to be remembered.
std::string without_starter_advice(std::string prose);

}  // namespace memoor
