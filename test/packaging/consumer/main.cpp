#include <cstdio>

#include "pool_layer.hpp"

int main() {
  const char* isa = pool_layer();
  std::puts(isa != nullptr ? isa : "wrong output");
  return isa != nullptr ? 0 : 1;
}
