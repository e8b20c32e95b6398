cmake_minimum_required(VERSION 3.20)
project(leveldb CXX)
set(CMAKE_CXX_STANDARD 17)
# The tables in memory and on disk. The database above them has a thread, which would make each run differ.
set(library
  db/dbformat db/memtable table/block table/block_builder table/filter_block table/format table/iterator table/table
  table/table_builder table/two_level_iterator util/arena util/bloom util/coding util/comparator util/crc32c util/env
  util/env_posix util/filter_policy util/hash util/logging util/options util/status)
list(TRANSFORM library REPLACE ".+" "library/\\0.cc")
add_executable(workload workload.cc ${library})
target_include_directories(workload PRIVATE library library/include)
target_compile_definitions(workload PRIVATE LEVELDB_PLATFORM_POSIX LEVELDB_IS_BIG_ENDIAN=0)
