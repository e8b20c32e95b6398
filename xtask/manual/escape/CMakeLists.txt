cmake_minimum_required(VERSION 3.20)
project(escape C)
add_executable(escape escape.c)
