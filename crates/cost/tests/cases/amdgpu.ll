; What is free on AMDGPU, and how it scales the threshold.
; run:
target datalayout = "e-p2:32:32-p3:32:32-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define i64 @indexes(ptr %p, i32 %i) {
  %wide = sext i32 %i to i64
  %element = getelementptr i32, ptr %p, i64 %wide
  %narrow = load i32, ptr %element
  %value = zext i32 %narrow to i64
  %low = trunc i64 %value to i8
  ret i64 %value
}
define void @addressing(ptr %p, i32 %i) { call i64 @indexes(ptr %p, i32 %i) ret void }

define float @lanes(<4 x float> %v, <4 x i32> %w) {
  %first = extractelement <4 x float> %v, i32 0
  %second = extractelement <4 x float> %v, i32 1
  %integer = extractelement <4 x i32> %w, i32 0
  %half = shufflevector <4 x float> %v, <4 x float> poison, <2 x i32> <i32 0, i32 1>
  %byte = fptosi float %first to i8
  ret float %first
}
define void @vector_moves(<4 x float> %v, <4 x i32> %w) { call float @lanes(<4 x float> %v, <4 x i32> %w) ret void }

define void @dispatch(i32 %n) {
entry:
  switch i32 %n, label %a [ i32 0, label %b  i32 1, label %c  i32 2, label %d  i32 3, label %e  i32 4, label %b
                            i32 5, label %c  i32 6, label %d  i32 7, label %e  i32 8, label %b  i32 9, label %c ]
a:
  ret void
b:
  ret void
c:
  ret void
d:
  ret void
e:
  ret void
}
define void @table(i32 %n) { call void @dispatch(i32 %n) ret void }

define internal void @local() { ret void }
define void @last_call() { call void @local() ret void }

declare void @keep(ptr addrspace(5))
define void @fills(ptr addrspace(5) %p) { store i32 0, ptr addrspace(5) %p ret void }
define void @leaks(ptr addrspace(5) %p) { call void @keep(ptr addrspace(5) %p) ret void }
define void @small_slot() {
  %slot = alloca i32, addrspace(5)
  call void @fills(ptr addrspace(5) %slot)
  ret void
}
define void @large_slot() {
  %slot = alloca [100 x i32], addrspace(5)
  call void @fills(ptr addrspace(5) %slot)
  ret void
}
define void @large_slot_that_stays() {
  %slot = alloca [100 x i32], addrspace(5)
  call void @leaks(ptr addrspace(5) %slot)
  ret void
}

define void @takes([40 x i32] %many) { ret void }
define void @spilled_arguments([40 x i32] %many) { call void @takes([40 x i32] %many) ret void }

define void @nothing() { ret void }
define amdgpu_kernel void @unlikely_in_kernel(i1 %b) {
entry:
  br i1 %b, label %rare, label %end, !prof !{!"branch_weights", i32 1, i32 2000}
rare:
  call void @nothing()
  br label %end
end:
  ret void
}
