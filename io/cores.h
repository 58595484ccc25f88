#pragma once

#include <filesystem>
#include <optional>

namespace tokin {

// What a program takes when it is left to use "all cores".
int cores_of_machine();

// The cores that this process and its children can keep busy. taskset, Slurm or a container can make them fewer than
// the machine has.
int usable_cores();

// The cores' worth of time that Linux's control groups allow this process, rounded up. `root` holds proc and sys.
std::optional<int> core_quota(const std::filesystem::path& root);

}  // namespace tokin
