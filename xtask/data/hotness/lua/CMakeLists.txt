cmake_minimum_required(VERSION 3.20)
project(lua C)
file(GLOB library library/*.c)
add_executable(workload workload.c ${library})
target_include_directories(workload PRIVATE library)
target_link_libraries(workload m)
# Lua takes the seed of its hashes and the pivots of its sort from the clock.
target_compile_options(workload PRIVATE "-Dluai_makeseed(L)=1" "-Dl_randomizePivot()=1")
