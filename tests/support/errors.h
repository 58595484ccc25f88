#pragma once

#include <gmock/gmock.h>

#include "io/error.h"

// Expects the statement to throw an Error whose message contains the text.
#define EXPECT_ERROR(statement, text) \
  EXPECT_THAT([&] { (void)(statement); }, ::testing::ThrowsMessage<::tokin::Error>(::testing::HasSubstr(text)))
