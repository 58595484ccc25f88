file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tokin ${sources})
target_link_libraries(tokin PRIVATE Boost::program_options Boost::filesystem nlohmann_json::nlohmann_json spdlog::spdlog
                                    ${CMAKE_DL_LIBS})
target_link_libraries(tokin PRIVATE tokin_app tokin_csa tokin_match tokin_review tokin_usi)
target_compile_definitions(tokin PRIVATE TOKIN_VERSION="${PROJECT_VERSION}")
if(WIN32)
  target_sources(tokin PRIVATE windows/resources.rc)
endif()
if(MINGW)
  target_sources(tokin PRIVATE windows/utf8_paths.cpp)
  set_source_files_properties(windows/utf8_paths.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_options(tokin PRIVATE LINKER:--wrap=mbrtowc)
endif()

# The program finds these beside itself, so that the build folder can be moved as a whole.
file(GLOB shipped CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ../models/default.onnx ../book/openings.sfen)
foreach(file ${shipped})
  configure_file(${PROJECT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/${file} COPYONLY)
endforeach()

if(TARGET tokin_cuda)
  add_dependencies(tokin tokin_cuda)
endif()
