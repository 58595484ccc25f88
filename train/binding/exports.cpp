// The C functions that tokin_train/binding.py calls. Those that can fail return false after a call of `fail`.

#include <algorithm>
#include <filesystem>

#include "engine/formats/record_reader.h"
#include "io/error.h"
#include "nn/onnx_import.h"
#include "train/binding/samples.h"

#ifdef _WIN32
#define TOKIN_EXPORT extern "C" __declspec(dllexport)
#else
#define TOKIN_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace tokin::train {

using TakeMessage = void (*)(const char* message);
// Returns whether to read on.
using TakeSamples = bool (*)(const StoredSample* samples, std::size_t sample_count, const StoredCandidate* candidates,
                             std::size_t candidate_count);
// The weights are [output][tap][input].
using TakeLayer = void (*)(const char* name, const float* weights, const float* bias, int outputs, int taps, int inputs,
                           int activation);

namespace {

template <class Action>
bool guarded(TakeMessage fail, Action&& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    fail(error.what());
    return false;
  }
}

std::filesystem::path path_of(const char* utf8) { return reinterpret_cast<const char8_t*>(utf8); }

void hand_over(const nn::Network& network, TakeLayer take) {
  const auto give = [&](const std::string& name, const nn::Layer& layer) {
    take(name.c_str(), layer.weights.data(), layer.bias.data(), layer.outputs, layer.taps, layer.inputs,
         static_cast<int>(layer.activation));
  };
  const auto give_sum = [&](const std::string& name, const std::vector<float>& bias, nn::Activation activation) {
    give(name, {.outputs = static_cast<int>(bias.size()), .bias = bias, .activation = activation});
  };
  give("stem", network.stem);
  for (std::size_t index = 0; index < network.blocks.size(); ++index) {
    const nn::Block& block = network.blocks[index];
    const std::string name = fmt::format("blocks.{}", index);
    give(name + ".first", std::get<nn::Layer>(block.branch[0]));
    give(name + ".second", std::get<nn::Layer>(block.branch[1]));
    give_sum(name + ".sum", {}, block.activation);
    if (const auto* both = std::get_if<nn::SqueezeExcitation>(&block.branch.back())) {
      give(name + ".squeeze", both->squeeze);
      give(name + ".excite", both->excite);
    }
  }
  give("policy", network.policy);
  give_sum("policy_bias", network.policy_bias, nn::Activation::kNone);
  give("value_features", network.value_features);
  give("value_hidden", network.value_hidden);
  give("value_output", network.value_output);
}

}  // namespace

// Raised with every change that binding.py must follow.
TOKIN_EXPORT int tokin_binding_version() { return 4; }

TOKIN_EXPORT bool tokin_is_record_file(const char* name) { return record_format_of_file(name) || is_archive(name); }

// Hands the samples over in parts, each of which counts its candidates from 0.
TOKIN_EXPORT bool tokin_read_samples(const char* path, const char* format, TakeSamples take, TakeMessage warn,
                                     TakeMessage fail) {
  constexpr std::size_t kPart = 1 << 16;
  return guarded(fail, [&] {
    const auto skip = [&](const std::string& message) { warn(("skipped " + message).c_str()); };
    RecordReader reader({path_of(path)}, record_format_named(format), skip,
                        [&](const std::string& message) { warn(message.c_str()); });
    GameRecord record;
    StoredSamples part;
    for (bool has_more = true; has_more;) {
      part.samples.clear();
      part.candidates.clear();
      while (part.samples.size() < kPart && (has_more = reader.next(record))) {
        try {
          part.add(record);
        } catch (const Error& error) {
          skip(fmt::format("{}: {}", reader.place(), error.what()));
        }
      }
      has_more &= take(part.samples.data(), part.samples.size(), part.candidates.data(), part.candidates.size());
    }
  });
}

// `labels` and `shares` have `width` entries a sample.
TOKIN_EXPORT bool tokin_encode_samples(const StoredSample* samples, const StoredCandidate* candidates,
                                       const bool* mirrored, std::size_t count, std::size_t width,
                                       nn::Features* features, std::int16_t* labels, float* shares,
                                       std::int16_t* played_labels, std::int16_t* next_labels, TakeMessage fail) {
  return guarded(fail, [&] {
    for (std::size_t row = 0; row < count; ++row) {
      encode_sample(samples[row], candidates, mirrored[row],
                    {features[row],
                     {labels + row * width, width},
                     {shares + row * width, width},
                     played_labels[row],
                     {next_labels + row * kNextMoves, kNextMoves}});
    }
  });
}

TOKIN_EXPORT bool tokin_read_network(const char* path, TakeLayer take, TakeMessage fail) {
  return guarded(fail, [&] {
    const nn::Network network = nn::import_onnx(path_of(path));
    for (const nn::Feature feature : network.features()) {
      if (feature != nn::Feature::kSqueezeExcitation && feature != nn::Feature::kMixedActivations)
        throw Error("cannot train {}: it has {}, which Tokin only plays with", path, name_of(feature));
    }
    hand_over(network, take);
  });
}

}  // namespace tokin::train
