find_package(Eigen3 REQUIRED NO_MODULE)
# Only Protobuf's own description knows that recent versions need Abseil. Debian's version has none.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  set(Protobuf_USE_STATIC_LIBS ON)
  find_package(Protobuf MODULE REQUIRED)
endif()
find_file(ONNX_SCHEMA onnx.proto PATH_SUFFIXES onnx REQUIRED)

# The schema alone reads ONNX files; the ONNX library proper would add its operator set to the program.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
cmake_path(GET ONNX_SCHEMA PARENT_PATH schema_folder)
add_custom_command(OUTPUT ${generated}/onnx.pb.cc ${generated}/onnx.pb.h DEPENDS ${ONNX_SCHEMA}
                   COMMAND protobuf::protoc --cpp_out=lite:${generated} -I${schema_folder} ${ONNX_SCHEMA})
set_source_files_properties(${generated}/onnx.pb.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-w$<SEMICOLON>-O1>)

set(backend_folders cpu cuda onnxruntime tower tower/attention tower/hopper tower/mma)
list(TRANSFORM backend_folders PREPEND backends/)
tokin_library(nn FOLDERS onnx ${backend_folders} USES tokin_engine Threads::Threads)
# Several units, which compile side by side.
file(GLOB basics *.cpp backends/cpu/*.cpp backends/cuda/*.cpp)
file(GLOB importer onnx/*.cpp)
file(GLOB_RECURSE backends backends/onnxruntime/*.cpp backends/tower/*.cpp)
set_source_files_properties(${basics} PROPERTIES UNITY_GROUP nn)
set_source_files_properties(${importer} PROPERTIES UNITY_GROUP onnx)
set_source_files_properties(${backends} factory.cpp PROPERTIES UNITY_GROUP backends)
set_target_properties(tokin_nn PROPERTIES UNITY_BUILD_MODE GROUP)
target_sources(tokin_nn PRIVATE ${generated}/onnx.pb.cc)
target_include_directories(tokin_nn SYSTEM PRIVATE ${generated})
target_link_libraries(tokin_nn PRIVATE Boost::headers Eigen3::Eigen spdlog::spdlog protobuf::libprotobuf-lite)

include(backends/onnxruntime/header.cmake)
include(backends/cuda/kernels.cmake)
include(backends/cudnn/headers.cmake)
