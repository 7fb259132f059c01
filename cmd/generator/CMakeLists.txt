add_library(jddr_manifest STATIC manifest.cpp emit.cpp)
target_include_directories(jddr_manifest PUBLIC ..)
target_link_libraries(jddr_manifest PUBLIC fmt::fmt)

add_executable(jddr_generator main.cpp)
target_link_libraries(jddr_generator PRIVATE jddr_manifest)
