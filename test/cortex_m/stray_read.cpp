// Reads one byte outside a guarded input, to show that the board faults there.
#include "board.hpp"
#include "guarded_input.hpp"

int run() {
  const volatile char* const volatile input = guarded_input<char>(Guard::SIDE, 1);
  return input[Guard::SIDE == Guard::before ? -1 : 1];
}
