#pragma once

#include "mcts/settings.h"

namespace tokin::mcts {

// For searches of up to a few hundred playouts, one at a time, which do better with less exploration than play needs:
// those of self-play, the levels and the review. The levels' strength was measured with these values.
constexpr Settings kShortSearch = {.c_init = 50,
                                   .c_fpu_reduction = 15,
                                   .c_init_root = 65,
                                   .c_visit_power = 100,
                                   .c_variance_power = 100,
                                   .softmax_temperature = 230,
                                   .variance_scaling = false,
                                   .value_sharpness = 0,
                                   .mean_weight = 0,
                                   .value_correction = 0,
                                   .graph_search = false,
                                   .virtual_loss = 6,
                                   .tree_mate_visits = 24,
                                   .tree_mate_nodes = 0,
                                   .lcb_least_visits = 100,
                                   .lcb_deviations = 70};

}  // namespace tokin::mcts
