#pragma once

namespace tokin {

// Starts to load the address's cache line. It need not be valid.
inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

}  // namespace tokin
