#pragma once

#include <string>
#include <string_view>

namespace tokin {

bool is_ascii(std::string_view bytes);

// The one place where bytes become text. Files, names and programs in shogi use UTF-8 or Shift_JIS, and seldom say
// truly which. Valid UTF-8 is returned as it is. Otherwise each line is Shift_JIS, unless it is mostly Japanese in
// UTF-8. A byte that fits neither becomes a question mark.
std::string to_utf8(std::string_view bytes);

// Shift_JIS as Windows writes it. A letter that it lacks becomes question marks, or on Windows a similar letter.
std::string to_shift_jis(std::string_view text);

// Whether a job's or a match's note, in which it is `stored`, means this text. Earlier releases stored Shift_JIS with a
// question mark for each byte that was not UTF-8.
bool is_stored_form_of(std::string_view stored, std::string_view text);

}  // namespace tokin
