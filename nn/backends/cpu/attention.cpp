#include "nn/backends/cpu/attention.h"

#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "nn/backends/cpu/activation.h"
#include "nn/backends/cpu/float_product.h"

// Scores are kept as [key][query], for a third of the queries at a time. Each query then has a lane of its own, so the
// softmax needs no sums across lanes, and both products are plain StripProducts.
namespace tokin::nn::cpu {
namespace {

static_assert(Attention::kHeadChannels == kStrip);
constexpr int kQueriesAtOnce = kSquares / 3;

template <class Floats>
[[gnu::always_inline]] inline void rotate_pairs(Strip& strip, const Strip& rotations, float factor) {
  constexpr int kPairs = Attention::kPairs;
  for (int square = 0; square < kSquares; ++square) {
    for (int at = square * kStrip; at < square * kStrip + kPairs; at += kLanes<Floats>) {
      const Floats first = load<Floats>(&strip[at]) * factor;
      const Floats second = load<Floats>(&strip[at + kPairs]) * factor;
      const auto cos = load<Floats>(&rotations[at]);
      const auto sin = load<Floats>(&rotations[at + kPairs]);
      store(first * cos - second * sin, &strip[at]);
      store(second * cos + first * sin, &strip[at + kPairs]);
    }
  }
}

// Takes lanes from the two vectors in turn, from their first or second halves.
template <int kHalf, class Floats, int... kLane>
[[gnu::always_inline]] inline Floats interleaved(Floats a, Floats b, std::integer_sequence<int, kLane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (kHalf * kLanes<Floats> / 2 + kLane / 2 + kLane % 2 * kLanes<Floats>)...);
}

// From [query][channel] to [channel][query]. The spare lanes repeat the last query.
template <class Floats>
[[gnu::always_inline]] inline void transpose_queries(const float* from, float* to) {
  constexpr int kSide = kLanes<Floats>;
  for (int query = 0; query < kStrip; query += kSide) {
    for (int channel = 0; channel < kStrip; channel += kSide) {
      std::array<Floats, kSide> lines;
#pragma GCC unroll 16
      for (int line = 0; line < kSide; ++line)
        lines[line] = load<Floats>(from + std::min(query + line, kQueriesAtOnce - 1) * kStrip + channel);
#pragma GCC unroll 4
      for (int round = 1; round < kSide; round *= 2) {
        const std::array<Floats, kSide> old = lines;
#pragma GCC unroll 8
        for (int line = 0; line < kSide / 2; ++line) {
          lines[2 * line] = interleaved<0>(old[line], old[line + kSide / 2], std::make_integer_sequence<int, kSide>());
          lines[2 * line + 1] =
              interleaved<1>(old[line], old[line + kSide / 2], std::make_integer_sequence<int, kSide>());
        }
      }
#pragma GCC unroll 16
      for (int line = 0; line < kSide; ++line) store(lines[line], to + (channel + line) * kStrip + query);
    }
  }
}

// 2^x for x <= 0, to within 2e-7 of itself. It takes fewer instructions than clamped_exp, whose method it shares.
template <class Floats>
[[gnu::always_inline]] inline Floats softmax_weight(Floats x) {
  // Smaller weights change no sum, and their products could be subnormal, which is slow.
  constexpr float kLowest = -40;
  x = kLowest > x ? Floats{} + kLowest : x;
  const Floats rounded = x + kExponentRounder;
  const Floats r = x - (rounded - kExponentRounder);
  const Floats series =
      1 + r * (0.69314698F + r * (0.24022242F + r * (0.055507338F + r * (0.0096715204F + r * 0.0013264746F))));
  return series * power_of_two(rounded);
}

// A softmax over the keys, but for the division: `factors` gets what each query's weights must be multiplied by.
template <class Floats>
[[gnu::always_inline]] inline void exponentiate(Strip& scores, float* factors) {
  constexpr int kVectors = kStrip / kLanes<Floats>;
  std::array<Floats, kVectors> largest;
  largest.fill(Floats{} + std::numeric_limits<float>::lowest());
  for (int key = 0; key < kSquares; ++key) {
#pragma GCC unroll 8
    for (int part = 0; part < kVectors; ++part) {
      const auto score = load<Floats>(&scores[key * kStrip + part * kLanes<Floats>]);
      largest[part] = largest[part] > score ? largest[part] : score;
    }
  }
  for (int part = 0; part < kVectors; ++part) {
    Floats sum{};
    for (int at = part * kLanes<Floats>; at < kSquares * kStrip; at += kStrip) {
      const Floats weight = softmax_weight(load<Floats>(&scores[at]) - largest[part]);
      store(weight, &scores[at]);
      sum += weight;
    }
    store(1 / sum, factors + part * kLanes<Floats>);
  }
}

}  // namespace

AttentionHeads::AttentionHeads(const Attention& attention) : rotations_(attention.heads()) {
  for (int head = 0; head < attention.heads(); ++head) {
    for (int square = 0; square < kSquares; ++square) {
      for (int pair = 0; pair < Attention::kPairs; ++pair) {
        const float angle = attention.angle(square, head, pair);
        rotations_[head][square * kStrip + pair] = std::cos(angle);
        rotations_[head][square * kStrip + Attention::kPairs + pair] = std::sin(angle);
      }
    }
  }
}

void AttentionHeads::run(int board, int head, Strip& queries, Strip& keys, const Strip& values,
                         const Output& out) const {
  vectorize(out.set, [&]<class Floats>() {
    // The scores become powers of two.
    rotate_pairs<Floats>(queries, rotations_[head], std::numbers::log2e_v<float> / std::sqrt(float{kStrip}));
    rotate_pairs<Floats>(keys, rotations_[head], 1);
  });
  alignas(kCacheLine) std::array<float, 3 * kStrip> factors;
  vectorize(out.set, [&]<class Floats>() {
    alignas(kCacheLine) std::array<float, kStrip * kStrip> transposed;
    Strip scores;
    for (int query = 0; query < kSquares; query += kQueriesAtOnce) {
      float* const rows = &queries[query * kStrip];
      transpose_queries<Floats>(rows, transposed.data());
      StripProduct{.weights = transposed.data(), .in = keys.data(), .inputs = kStrip, .out = scores.data()}.run<Floats>(
          kSquares);
      exponentiate<Floats>(scores, &factors[query]);
      StripProduct{.weights = values.data(),
                   .in = scores.data(),
                   .inputs = kSquares,
                   .row_stride = 1,
                   .input_stride = kStrip,
                   .out = rows}
          .run<Floats>(kQueriesAtOnce);
    }
  });
  out.put({queries.data(), board * kSquares, kSquares, head * kStrip, kStrip, factors.data()});
}

}  // namespace tokin::nn::cpu
