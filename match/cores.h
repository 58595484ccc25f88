#pragma once

namespace tokin::match {

// What an engine takes when it is left to use "all cores".
int cores_of_machine();

// Those that this process and its engines may run on, which taskset, Slurm or a container can make fewer.
int usable_cores();

}  // namespace tokin::match
