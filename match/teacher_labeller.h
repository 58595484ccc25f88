#pragma once

#include "match/teacher.h"
#include "selfplay/labeller.h"

namespace tokin::match {

// The teacher's move and score. Where it resigns or declares, the move played stays, with the score of that ending.
std::unique_ptr<selfplay::Labeller> make_teacher_labeller(const Teacher& teacher);

}  // namespace tokin::match
