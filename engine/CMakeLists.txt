find_package(Iconv REQUIRED)
find_package(LibArchive REQUIRED)

tokin_library(engine FOLDERS rules formats mate USES fmt::fmt)
target_link_libraries(tokin_engine PRIVATE Iconv::Iconv LibArchive::LibArchive Boost::headers)
