cmake_minimum_required(VERSION 3.25)
project(largest_lists LANGUAGES CXX)

find_package(jddr REQUIRED)
add_executable(largest_lists largest_lists.cpp)
target_link_libraries(largest_lists PRIVATE jddr::jddr)
