#include "platform/hook/launcher.hpp"

int main(int count, char** words) {
  const std::string program = words[0];
  // The main program is in the same folder, or else on the same path.
  memoor::run_hook(program.substr(0, program.rfind('/') + 1) + "memoor", {words + 1, words + count});
}
