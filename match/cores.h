#pragma once

namespace tokin::match {

// What an outside engine takes when it is left to use "all cores".
int cores_of_machine();

}  // namespace tokin::match
