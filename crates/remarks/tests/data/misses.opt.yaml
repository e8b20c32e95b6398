--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: misses.c, Line: 7, Column: 18 }
Function:        big
Args:
  - Callee:          outside
  - String:          ' will not be inlined into '
  - Caller:          big
    DebugLoc:        { File: misses.c, Line: 7, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: misses.c, Line: 7, Column: 18 }
Function:        big
Args:
  - Callee:          outside
  - String:          ' will not be inlined into '
  - Caller:          big
    DebugLoc:        { File: misses.c, Line: 7, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: misses.c, Line: 7, Column: 18 }
Function:        big
Args:
  - Callee:          outside
  - String:          ' will not be inlined into '
  - Caller:          big
    DebugLoc:        { File: misses.c, Line: 7, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: misses.c, Line: 7, Column: 23 }
Function:        big
Args:
  - Callee:          outside
  - String:          ' will not be inlined into '
  - Caller:          big
    DebugLoc:        { File: misses.c, Line: 7, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: misses.c, Line: 7, Column: 23 }
Function:        big
Args:
  - Callee:          outside
  - String:          ' will not be inlined into '
  - Caller:          big
    DebugLoc:        { File: misses.c, Line: 7, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: misses.c, Line: 7, Column: 23 }
Function:        big
Args:
  - Callee:          outside
  - String:          ' will not be inlined into '
  - Caller:          big
    DebugLoc:        { File: misses.c, Line: 7, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: misses.c, Line: 7, Column: 28 }
Function:        big
Args:
  - Callee:          outside
  - String:          ' will not be inlined into '
  - Caller:          big
    DebugLoc:        { File: misses.c, Line: 7, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: misses.c, Line: 7, Column: 28 }
Function:        big
Args:
  - Callee:          outside
  - String:          ' will not be inlined into '
  - Caller:          big
    DebugLoc:        { File: misses.c, Line: 7, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: misses.c, Line: 7, Column: 28 }
Function:        big
Args:
  - Callee:          outside
  - String:          ' will not be inlined into '
  - Caller:          big
    DebugLoc:        { File: misses.c, Line: 7, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NeverInline
DebugLoc:        { File: misses.c, Line: 8, Column: 25 }
Function:        top
Args:
  - String:          ''''
  - Callee:          kept
    DebugLoc:        { File: misses.c, Line: 2, Column: 0 }
  - String:          ''' not inlined into '''
  - Caller:          top
    DebugLoc:        { File: misses.c, Line: 8, Column: 0 }
  - String:          ''' because it should never be inlined '
  - String:          '(cost=never)'
  - String:          ': '
  - Reason:          noinline function attribute
...
--- !Missed
Pass:            inline
Name:            NeverInline
DebugLoc:        { File: misses.c, Line: 8, Column: 35 }
Function:        top
Args:
  - String:          ''''
  - Callee:          hook
    DebugLoc:        { File: misses.c, Line: 3, Column: 0 }
  - String:          ''' not inlined into '''
  - Caller:          top
    DebugLoc:        { File: misses.c, Line: 8, Column: 0 }
  - String:          ''' because it should never be inlined '
  - String:          '(cost=never)'
  - String:          ': '
  - Reason:          interposable
...
--- !Missed
Pass:            inline
Name:            NeverInline
DebugLoc:        { File: misses.c, Line: 8, Column: 45 }
Function:        top
Args:
  - String:          ''''
  - Callee:          wide
    DebugLoc:        { File: misses.c, Line: 4, Column: 0 }
  - String:          ''' not inlined into '''
  - Caller:          top
    DebugLoc:        { File: misses.c, Line: 8, Column: 0 }
  - String:          ''' because it should never be inlined '
  - String:          '(cost=never)'
  - String:          ': '
  - Reason:          conflicting attributes
...
--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: misses.c, Line: 8, Column: 55 }
Function:        top
Args:
  - String:          ''''
  - Callee:          tiny
    DebugLoc:        { File: misses.c, Line: 5, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          top
    DebugLoc:        { File: misses.c, Line: 8, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '-15030'
  - String:          ', threshold='
  - Threshold:       '337'
  - String:          ')'
  - String:          ' at callsite '
  - String:          top
  - String:          ':'
  - Line:            '0'
  - String:          ':'
  - Column:          '55'
  - String:          ';'
...
--- !Missed
Pass:            inline
Name:            TooCostly
DebugLoc:        { File: misses.c, Line: 8, Column: 65 }
Function:        top
Args:
  - String:          ''''
  - Callee:          big
    DebugLoc:        { File: misses.c, Line: 7, Column: 0 }
  - String:          ''' not inlined into '''
  - Caller:          top
    DebugLoc:        { File: misses.c, Line: 8, Column: 0 }
  - String:          ''' because too costly to inline '
  - String:          '(cost='
  - Cost:            '340'
  - String:          ', threshold='
  - Threshold:       '337'
  - String:          ')'
...
