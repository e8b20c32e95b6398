; The call passes a convergence token.
target triple = "x86_64-unknown-linux-gnu"

declare token @llvm.experimental.convergence.entry()

define void @callee(ptr %p, i32 %n) convergent {
  ret void
}

define void @caller(ptr %p, i32 %n) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  call void @callee(ptr %p, i32 %n) [ "convergencectrl"(token %token) ]
  ret void
}
