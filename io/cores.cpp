#include "io/cores.h"

#if defined(_WIN32)
#include <windows.h>
#elif defined(__linux__)
#include <sched.h>
#endif

#include <algorithm>
#include <bit>
#include <cstdint>
#include <fstream>
#include <string>
#include <thread>

namespace tokin {
namespace {

int cores_in_affinity_mask() {
#if defined(_WIN32)
  // The masks cover one group of 64 cores, so they tell something only if they differ.
  if (DWORD_PTR own = 0, all = 0; GetProcessAffinityMask(GetCurrentProcess(), &own, &all) && own != all)
    return std::popcount(own);
#elif defined(__linux__)
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return cores_of_machine();
}

// Version 2 has both numbers in one file, and version 1 in two. "max" and -1 mean no limit.
std::optional<int> quota_of_group(const std::filesystem::path& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  std::ifstream(group / "cpu.max") >> quota >> period;
  std::ifstream(group / "cpu.cfs_quota_us") >> quota;
  std::ifstream(group / "cpu.cfs_period_us") >> period;
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>((quota + period - 1) / period);
}

}  // namespace

int cores_of_machine() { return std::max<int>(1, std::thread::hardware_concurrency()); }

std::optional<int> core_quota(const std::filesystem::path& root) {
  std::optional<int> least;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, and version 2 names no controllers.
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    // The groups above limit it too. A container sees its own group at the top.
    for (std::filesystem::path group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      const std::optional<int> quota = quota_of_group(root / "sys/fs/cgroup" / controllers / group);
      if (quota && (!least || quota < least)) least = quota;
      if (group.empty()) break;
    }
  }
  return least;
}

int usable_cores() {
  const int cores = cores_in_affinity_mask();
#ifdef __linux__
  static const std::optional<int> quota = core_quota("/");
  if (quota) return std::clamp(cores, 1, *quota);
#endif
  return std::max(1, cores);
}

}  // namespace tokin
