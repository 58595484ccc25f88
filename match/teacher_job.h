#pragma once

#include <functional>

#include "match/teacher.h"
#include "selfplay/job.h"

namespace tokin::match {

// As selfplay::generate, but the teacher chooses the moves.
void generate_with_teacher(const Teacher& teacher, selfplay::Job& job, const std::function<bool()>& keep_going);

}  // namespace tokin::match
