#include "match/cores.h"

#ifdef __linux__
#include <sched.h>
#endif

#include <algorithm>
#include <thread>

namespace tokin::match {

int cores_of_machine() { return std::max<int>(1, std::thread::hardware_concurrency()); }

int usable_cores() {
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return cores_of_machine();
}

}  // namespace tokin::match
