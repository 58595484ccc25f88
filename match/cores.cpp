#include "match/cores.h"

#include <algorithm>
#include <thread>

namespace tokin::match {

int cores_of_machine() { return std::max<int>(1, std::thread::hardware_concurrency()); }

}  // namespace tokin::match
