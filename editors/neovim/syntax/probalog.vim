if exists('b:current_syntax')
  finish
endif

" Of two matches at one place, the later wins.
syntax match probalogStatement ":-\|::\|[?!~]"
syntax match probalogOperator "[!<>]=\|[=<>]"
syntax match probalogVariable "\<\K\k*"
syntax match probalogPredicate "\<[[:upper:]]\k*"
syntax match probalogNumber "\v-?<\d+(\.\d+)?([eE][+-]?\d+)?"
syntax match probalogString +"[^"]*"\?+
syntax match probalogHeader "^#lang\s\+\S\+"
syntax match probalogComment "%.*" contains=@Spell

highlight default link probalogStatement Statement
highlight default link probalogOperator Operator
highlight default link probalogVariable Identifier
highlight default link probalogPredicate Function
highlight default link probalogNumber Number
highlight default link probalogString String
highlight default link probalogHeader PreProc
highlight default link probalogComment Comment

let b:current_syntax = 'probalog'
