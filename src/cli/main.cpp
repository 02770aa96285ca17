#include "cli/program.hpp"
#include "platform/this_process.hpp"

int main(int count, char** words) {
  memoor::limit_heap_arenas();
  return memoor::cli::run({words, words + count});
}
