if exists('b:current_syntax')
  finish
endif

syntax match problensNumber "\v%(^|[ (])\zs[+-]?\d+%(\.\d+)?%(e[+-]?\d+)?\ze%($|[ )])"
syntax match problensPlace "\v<line \d+>"
syntax match problensString +"[^"]*"+
syntax match problensHeading "\v%^.*|%(^\n)@<=\S.*"

highlight default link problensNumber Number
highlight default link problensPlace Comment
highlight default link problensString String
highlight default link problensHeading Title

let b:current_syntax = 'problens-explanation'
