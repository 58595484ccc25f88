tokin_library(match USES tokin_usi nlohmann_json::nlohmann_json Boost::headers)

# The report's page, style and scripts travel inside the program, as constants in report_assets.h.
set(assets "#pragma once\n")
foreach(asset Page=page.html Style=style.css Charts=charts.js Board=board.js Main=main.js)
  string(REPLACE "=" ";" asset ${asset})
  list(POP_FRONT asset name file)
  file(READ report/${file} text)
  string(APPEND assets "constexpr const char* kReport${name} = R\"asset(${text})asset\";\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/${file})
endforeach()
file(CONFIGURE OUTPUT report_assets.h CONTENT "@assets@" @ONLY)
target_include_directories(tokin_match PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
