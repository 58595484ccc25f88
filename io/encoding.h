#pragma once

#include <string>
#include <string_view>

namespace tokin {

constexpr const char* kUtf8 = "UTF-8";
// As Windows writes it.
constexpr const char* kShiftJis = "CP932";

// Each byte that the encoding does not allow becomes a question mark; on Windows, the system's replacement.
std::string to_utf8(std::string_view bytes, const char* encoding);
// For text that names no encoding: what is not UTF-8 is Shift_JIS.
std::string to_utf8(std::string_view bytes);
// What Shift_JIS lacks becomes question marks, or on Windows a similar letter.
std::string to_shift_jis(std::string_view text);

}  // namespace tokin
