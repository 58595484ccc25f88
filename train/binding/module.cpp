// What tokin_train/binding.py calls.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "engine/formats/record_reader.h"
#include "io/error.h"
#include "io/text.h"
#include "nn/onnx/import.h"
#include "train/binding/families.h"
#include "train/binding/samples.h"

namespace tokin::train {
namespace {

namespace nb = nanobind;

template <class Number>
using Table = nb::ndarray<Number, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
template <class Number>
using Column = nb::ndarray<Number, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class Item>
nb::bytearray bytes_of(const std::vector<Item>& items) {
  return nb::bytearray(items.data(), items.size() * sizeof(Item));
}

// Hands the samples to take() in parts, each of which counts its candidates from 0, while that returns true.
Fragments read_samples(const std::filesystem::path& path, const std::string& format, const nb::callable& take,
                       const nb::callable& on_warning) {
  constexpr std::size_t kPart = 1 << 16;
  const nb::gil_scoped_release release;
  const auto warn = [&](const std::string& message) {
    const nb::gil_scoped_acquire acquire;
    on_warning(message);
  };
  const auto skip = [&](const std::string& message) { warn("skipped " + message); };
  RecordReader reader({path}, record_format_named(format), skip, warn);
  GameRecord record;
  StoredSamples part;
  FragmentFinder fragments;
  for (bool has_more = true; has_more;) {
    part.samples.clear();
    part.candidates.clear();
    while (part.samples.size() < kPart && (has_more = reader.next(record))) {
      try {
        part.add(record);
        fragments.add(record);
      } catch (const Error& error) {
        skip(fmt::format("{}: {}", reader.place(), error.what()));
      }
    }
    const nb::gil_scoped_acquire acquire;
    has_more &= nb::cast<bool>(take(bytes_of(part.samples), bytes_of(part.candidates)));
  }
  return fragments.finish();
}

// Fills the last five, a row for each sample.
void encode_samples(const Column<const std::uint8_t>& samples, const Column<const std::uint32_t>& candidates,
                    const Column<const bool>& mirrored, const Table<std::uint8_t>& features,
                    const Table<std::int16_t>& labels, const Table<float>& shares,
                    const Column<std::int16_t>& played_labels, const Table<std::int16_t>& next_labels) {
  const std::size_t count = mirrored.size();
  const std::size_t width = labels.shape(1);
  if (samples.size() != count * sizeof(StoredSample) || features.size() != count * sizeof(nn::Features) ||
      labels.size() != count * width || shares.size() != count * width || played_labels.size() != count ||
      next_labels.size() != count * kNextMoves) {
    throw nb::value_error("the arrays do not have a row for each sample");
  }
  const nb::gil_scoped_release release;
  for (std::size_t row = 0; row < count; ++row) {
    encode_sample(reinterpret_cast<const StoredSample*>(samples.data())[row],
                  reinterpret_cast<const StoredCandidate*>(candidates.data()), mirrored(row),
                  {reinterpret_cast<nn::Features*>(features.data())[row],
                   {labels.data() + row * width, width},
                   {shares.data() + row * width, width},
                   played_labels(row),
                   {next_labels.data() + row * kNextMoves, kNextMoves}});
  }
}

// For each operation a dict with its "kind", its "activation" and its members. Numbers travel as the bytes of floats.
nb::list describe(const nn::Operations& operations) {
  nb::list all;
  for (const nn::Operation& operation : operations) {
    nb::dict members;
    const auto give_layers = [&](const auto&... layers) { members["parts"] = describe({layers...}); };
    std::visit(nn::Overloaded{
                   [&](const nn::Layer& layer) {
                     members["shape"] = nb::make_tuple(layer.outputs, layer.taps, layer.inputs);
                     members["weights"] = bytes_of(layer.weights);
                     members["bias"] = bytes_of(layer.bias);
                   },
                   [&](const nn::Norm& norm) {
                     members["weights"] = bytes_of(norm.scale);
                     members["bias"] = bytes_of(norm.shift);
                   },
                   [&](const nn::RmsNorm& norm) { members["bias"] = bytes_of(std::vector{norm.epsilon}); },
                   [&](const nn::SquareBias& bias) { members["bias"] = bytes_of(bias.bias); },
                   [&](const nn::SqueezeExcitation& both) { give_layers(both.squeeze, both.excite); },
                   [&](const nn::Attention& attention) {
                     give_layers(attention.queries, attention.keys, attention.values);
                     members["weights"] = bytes_of(attention.file_frequencies) + bytes_of(attention.rank_frequencies);
                   },
                   [&](const nn::SwiGlu& both) { give_layers(both.gate, both.up); },
                   [&](const nn::Residual& block) { members["parts"] = describe(block.branch); }, [](const auto&) {}},
               operation);
    members["kind"] = std::string(name_of(operation));
    members["activation"] = static_cast<int>(activation_of(operation));
    all.append(members);
  }
  return all;
}

// The trunk, the policy head and the value head.
nb::tuple read_network(const std::filesystem::path& path) {
  const nn::Network network = nn::import_onnx(path);
  return nb::make_tuple(describe(network.trunk), describe(network.heads.policy), describe(network.heads.value));
}

}  // namespace

// NOLINTNEXTLINE: the macro is nanobind's.
NB_MODULE(tokin_binding, module) {
  // Raised with every change that binding.py must follow.
  module.attr("VERSION") = 6;
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      PyErr_SetString(nb::module_::import_("tokin_train.errors").attr("Error").ptr(),
                      without_control_codes(error.what()).c_str());
    }
  });
  module.def("is_record_file", [](const std::filesystem::path& path) {
    const std::string name = path_text(path.filename());
    return record_format_of_file(name) || is_archive(name);
  });
  const nb::class_<Fragments> fragments(module, "Fragments");
  module.def("read_samples", read_samples);
  module.def("family_hashes", [](const std::vector<Fragments*>& files) { return bytes_of(family_hashes(files)); });
  module.def("encode_samples", encode_samples, nb::arg(), nb::arg(), nb::arg(), nb::arg().noconvert(),
             nb::arg().noconvert(), nb::arg().noconvert(), nb::arg().noconvert(), nb::arg().noconvert());
  module.def("read_network", read_network);
}

}  // namespace tokin::train
