// How an emulated program asks the plugin for the number of instructions that it has run.
#pragma once

namespace nnpool::peers {

// No kernel has a system call of this number. Its one argument is a file descriptor, to which the plugin writes the
// count as a std::uint64_t. That works because qemu-user runs the program in its own process.
inline constexpr long kCountRequest = 0x6E6E;

}  // namespace nnpool::peers
