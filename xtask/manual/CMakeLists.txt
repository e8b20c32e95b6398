cmake_minimum_required(VERSION 3.13)
project(manual C)
add_library(kernel src/kernel.c)
