if exists('b:current_syntax')
  finish
endif

" Of two matches at one place, the later wins.
syntax match problogOperator "[-+*/\\^<>=@~;|]"
syntax match problogNeck ":-\|<-\|::\|\\+"
syntax match problogNumber "\v<0x\x+|(<\d+(\.\d+)?|\.\d+)([eE][+-]?\d+)?"
syntax match problogVariable "\<[[:upper:]_]\k*"
syntax match problogPredicate "\<[[:lower:]]\k*\ze("
syntax match problogStatement "\v<(query|evidence|use_module|consult)\ze\("
syntax keyword problogOperator is not mod rem div xor
syntax keyword problogBoolean true false fail
syntax region problogString start=+"+ skip=+\\.+ end=+"\|$+
syntax region problogString start=+'+ skip=+\\.+ end=+'\|$+
syntax match problogComment "%.*" contains=@Spell
syntax region problogComment start="/\*" end="\*/" contains=@Spell
syntax sync minlines=200

highlight default link problogOperator Operator
highlight default link problogNeck Statement
highlight default link problogNumber Number
highlight default link problogVariable Identifier
highlight default link problogPredicate Function
highlight default link problogStatement Statement
highlight default link problogBoolean Boolean
highlight default link problogString String
highlight default link problogComment Comment

let b:current_syntax = 'problog'
