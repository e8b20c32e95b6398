target triple = "x86_64-unknown-linux-gnu"
declare token @llvm.experimental.convergence.entry()
define void @callee() convergent {
  %token = call token @llvm.experimental.convergence.entry()
  ret void
}
define void @caller() convergent {
  call void @callee()
  ret void
}
