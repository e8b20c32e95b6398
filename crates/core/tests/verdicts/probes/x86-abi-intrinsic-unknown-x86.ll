target triple = "x86_64-unknown-linux-gnu"
define void @callee(ptr %p, i32 %n) {
  %value = call <8 x float> @llvm.x86.vendor.op(<8 x float> zeroinitializer)
  ret void
}
define void @caller(ptr %p, i32 %n) "target-features"="+avx" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
declare <8 x float> @llvm.x86.vendor.op(<8 x float>)
!llvm.ident = !{!0}
!0 = !{!"clang version 19.1.7"}
