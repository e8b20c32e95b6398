; ModuleID = '<stdin>'
source_filename = "attributes"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: memory(none)
declare void @none() #0

; Function Attrs: memory(read, argmem: readwrite)
declare void @read() #1

; Function Attrs: memory(argmem: read, inaccessiblemem: write)
declare void @parts() #2

; Function Attrs: memory(errnomem: write)
declare void @errno() #3

; Function Attrs: memory(read, target_mem0: write, target_mem1: none)
declare void @target() #4

; Function Attrs: memory(target_mem: write)
declare void @targets() #5

declare nofpclass(nan pinf) float @classes(float nofpclass(all), float nofpclass(snan zero nsub norm))

declare range(i8 -1, 5) i8 @ranges(i128 range(i128 -99999999999999999999, 99999999999999999999), i1 range(i1 0, -1))

declare void @writes(ptr initializes((0, 4), (8, 12)))

declare void @captures(ptr captures(none), ptr captures(address_is_null, read_provenance), ptr captures(ret: address, provenance), ptr captures(address, ret: address, provenance))

declare void @dead(ptr dead_on_return)

; Function Attrs: nocreateundeforpoison nodivergencesource sanitize_alloc_token sanitize_realtime sanitize_type
declare void @plain() #6

; Function Attrs: flatten noipa nooutline
declare void @dead_bytes(ptr dead_on_return(4)) #7

; Function Attrs: denormal_fpenv(preservesign)
declare void @flush() #8

; Function Attrs: denormal_fpenv(float: preservesign)
declare void @flush_float() #9

; Function Attrs: denormal_fpenv(dynamic|ieee, float: positivezero|preservesign)
declare void @flush_mixed() #10

; Function Attrs: denormal_fpenv(preservesign, float: ieee)
declare void @keep_float() #11

attributes #0 = { memory(none) }
attributes #1 = { memory(read, argmem: readwrite) }
attributes #2 = { memory(argmem: read, inaccessiblemem: write) }
attributes #3 = { memory(errnomem: write) }
attributes #4 = { memory(read, target_mem0: write, target_mem1: none) }
attributes #5 = { memory(target_mem: write) }
attributes #6 = { nocreateundeforpoison nodivergencesource sanitize_alloc_token sanitize_realtime sanitize_type }
attributes #7 = { flatten noipa nooutline }
attributes #8 = { denormal_fpenv(preservesign) }
attributes #9 = { denormal_fpenv(float: preservesign) }
attributes #10 = { denormal_fpenv(dynamic|ieee, float: positivezero|preservesign) }
attributes #11 = { denormal_fpenv(preservesign, float: ieee) }
