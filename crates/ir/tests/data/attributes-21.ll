; ModuleID = '<stdin>'
source_filename = "attributes"

; Function Attrs: memory(none)
declare void @none() #0

; Function Attrs: memory(read, argmem: readwrite)
declare void @read() #1

; Function Attrs: memory(argmem: read, inaccessiblemem: write)
declare void @parts() #2

; Function Attrs: memory(errnomem: write)
declare void @errno() #3

declare nofpclass(nan pinf) float @classes(float nofpclass(all), float nofpclass(snan zero nsub norm))

declare range(i8 -1, 5) i8 @ranges(i128 range(i128 -99999999999999999999, 99999999999999999999), i1 range(i1 0, -1))

declare void @writes(ptr initializes((0, 4), (8, 12)))

declare void @captures(ptr captures(none), ptr captures(address_is_null, read_provenance), ptr captures(ret: address, provenance), ptr captures(address, ret: address, provenance))

declare void @dead(ptr dead_on_return)

attributes #0 = { memory(none) }
attributes #1 = { memory(read, argmem: readwrite) }
attributes #2 = { memory(argmem: read, inaccessiblemem: write) }
attributes #3 = { memory(errnomem: write) }
