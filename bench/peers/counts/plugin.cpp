// A plugin for qemu-user 7.2 that counts the instructions of a program with one thread. It is built for the host.

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "request.hpp"

// Debian ships no header for plugins, so these declare the little that is used. A block is a run of instructions that
// qemu translates, and later runs, as one.
extern "C" {
using PluginId = std::uint64_t;
using Word = std::uint64_t;
struct Block;
void qemu_plugin_register_vcpu_tb_trans_cb(PluginId, void (*on_translation)(PluginId, Block*));
void qemu_plugin_register_vcpu_tb_exec_cb(Block*, void (*on_run)(unsigned, void*), int flags, void* data);
void qemu_plugin_register_vcpu_syscall_cb(PluginId, void (*on_call)(PluginId, unsigned, std::int64_t, Word, Word, Word,
                                                                    Word, Word, Word, Word, Word));
std::size_t qemu_plugin_tb_n_insns(const Block*);
}

namespace {

std::uint64_t instructions = 0;

void on_run(unsigned /*cpu*/, void* length) { instructions += reinterpret_cast<std::uintptr_t>(length); }

void on_translation(PluginId, Block* block) {
  void* const length = reinterpret_cast<void*>(qemu_plugin_tb_n_insns(block));  // NOLINT(performance-no-int-to-ptr)
  qemu_plugin_register_vcpu_tb_exec_cb(block, on_run, 0, length);
}

void on_system_call(PluginId, unsigned /*cpu*/, std::int64_t number, Word file, Word, Word, Word, Word, Word, Word,
                    Word) {
  if (number != nnpool::peers::kCountRequest) return;
  if (write(static_cast<int>(file), &instructions, sizeof instructions) != sizeof instructions) std::abort();
}

}  // namespace

extern "C" {

int qemu_plugin_version = 1;

int qemu_plugin_install(PluginId id, const void* /*about_qemu*/, int /*argc*/, char** /*argv*/) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
  qemu_plugin_register_vcpu_syscall_cb(id, on_system_call);
  return 0;
}
}
