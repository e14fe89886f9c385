// A program that does nothing, to which the linker adds one call whose flash is to be measured.
#include "board.hpp"

int run() { return 0; }
