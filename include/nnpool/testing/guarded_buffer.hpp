// Memory between two inaccessible pages, so that a stray read or write faults at once. Needs POSIX.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <system_error>
#include <utility>

namespace nnpool::testing {

// Which end of a buffer touches its guard page. A size that is no multiple of a page leaves room at the other end.
enum class Guard { before, after };

inline std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

// Starts as zeros. Pages take memory only once written, so a buffer may be far larger than the machine's memory.
class GuardedBytes {
 public:
  // `margin` bytes lie between the buffer and the guard page, to vary the alignment.
  GuardedBytes(std::size_t size, Guard guard, std::size_t margin = 0)
      : size_(size), page_(page_bytes()), accessible_((size + margin + page_ - 1) / page_ * page_) {
    void* const mapping =
        mmap(nullptr, accessible_ + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap of a guarded buffer");
    first_page_ = static_cast<unsigned char*>(mapping) + page_;
    offset_ = guard == Guard::before ? margin : accessible_ - margin - size;
    protect(0, accessible_, PROT_READ | PROT_WRITE);
  }
  GuardedBytes(const GuardedBytes&) = delete;
  GuardedBytes& operator=(const GuardedBytes&) = delete;
  ~GuardedBytes() { munmap(first_page_ - page_, accessible_ + 2 * page_); }

  unsigned char* data() const { return first_page_ + offset_; }
  std::size_t size() const { return size_; }

  // The accessible bytes that precede and follow the buffer.
  std::size_t room_before() const { return offset_; }
  std::size_t room_after() const { return accessible_ - offset_ - size_; }

  // Turns each page that lies wholly within bytes [begin, end) of the buffer into a guard page. Returns those bytes.
  std::pair<std::size_t, std::size_t> forbid(std::size_t begin, std::size_t end) {
    const std::size_t first = (offset_ + begin + page_ - 1) / page_ * page_;
    const std::size_t last = (offset_ + end) / page_ * page_;
    if (first >= last) return {end, end};
    protect(first, last, PROT_NONE);
    return {first - offset_, last - offset_};
  }

 private:
  void protect(std::size_t begin, std::size_t end, int access) {
    if (begin < end && mprotect(first_page_ + begin, end - begin, access) != 0) {
      throw std::system_error(errno, std::generic_category(), "mprotect of a guarded buffer");
    }
  }

  std::size_t size_;
  std::size_t page_;
  std::size_t accessible_;
  std::size_t offset_ = 0;
  unsigned char* first_page_ = nullptr;
};

template <class T>
class GuardedBuffer {
 public:
  GuardedBuffer(std::size_t count, Guard guard) : bytes_(count * sizeof(T), guard) {}

  T* data() const { return static_cast<T*>(static_cast<void*>(bytes_.data())); }
  std::size_t size() const { return bytes_.size() / sizeof(T); }
  T& operator[](std::size_t index) const { return data()[index]; }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }

 private:
  GuardedBytes bytes_;
};

}  // namespace nnpool::testing
