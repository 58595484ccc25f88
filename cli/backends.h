#pragma once

#include "nn/factory.h"

// The factory of nn/, with what it has to say going to the log.
namespace tokin::cli {

using nn::model_file;

std::unique_ptr<nn::Evaluator> make_evaluator(const nn::Model& model, const nn::Settings& settings);
std::unique_ptr<nn::Evaluator> load_evaluator(const nn::Settings& settings);

}  // namespace tokin::cli
