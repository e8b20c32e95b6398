; What LLVM accepts but never prints: tokens with no space between, and other ways to write a number.
source_filename="spellings"
@table=external global[u0x10 x i8],align u0x8
@rows = external global [2x[3x i8]]
declare void@take(...)
declare void@vectors(<8x i8>,<vscale x 2x i64>,ptr addrspace(u0x1)align u0x10 dereferenceable(u0x8))vscale_range(u0x2 , 4)
declare cc u0x8 ptr@allocate(i64,i64)allocsize(0, u0x1)#0
define void@f(i32%0,i1%a-b.c){
  %2=alloca[4x i16],i32 u0x3
  call void(...)@take(i16-1,i32%0,double-1.5e+3,double 1.,float 0x3FF0000000000000,half 0xH3C00,i8 s0x0F)
  call void getelementptr inbounds (i8, ptr @take, i64 0)(ptr getelementptr (i8, ptr @rows, i32 0))
  call void(...)@take(ptr getelementptr (i8, ptr @table, i64 1))
  br i1%a-b.c,label%"1st.x",label%i8-2
i8-2:br label%-1
-1:br label%"1st.x"
1st.x:ret void
}
attributes#0={alignstack=16}
!llvm.module.flags=!{! 0}
! 0=!{i32 1,!"flag",i32 u0x1F}
