local support = require('support')
local expect, press = support.expect, support.press
local messages = support.record_messages()

vim.fn.writefile({ 'from;to;p', 'a;b;50%', 'b;c;80%' }, 'links.csv')
local model = support.open('net.pl', {
  ":- csv_load('links.csv', link).",
  'P::up(A, B) :- link(A, B, P).',
  '0.5::power.',
  'P::spare :- P is 1 / 2.',
  'ok :- power, spare, up(a, b), up(b, c).',
  'query(ok).',
})
expect(support.hints, '= 0.1')
vim.cmd.ProblensWhatIf('power = 1')
expect(messages, 'Explain an atom first')

vim.cmd.ProblensExplain('ok')
local view = vim.api.nvim_get_current_buf()
local function shown()
  return support.text(view)
end
expect(shown, 'ok: 0.1\n')
local names = vim.fn.getcompletion('ProblensWhatIf up', 'cmdline')
assert(vim.deep_equal(names, { 'up(a,b)', 'up(b,c)' }), vim.inspect(names))

-- Changes add up, and follow edits.
press(':ProblensWhatIf up(a, b) = 0.25<CR>')
expect(shown, 'What if: ok becomes 0.05\n  up(a,b) links.csv line 2: 0.25 in place of 0.5\n')
vim.cmd.ProblensWhatIf('power=0.9')
expect(shown, 'ok becomes 0.09\n')
vim.api.nvim_buf_set_lines(model, 3, 4, false, { 'P::spare :- P is 1 / 4.' })
expect(shown, 'ok becomes 0.045\n')

-- A mistake is told, and spoils no other change.
vim.cmd.ProblensWhatIf('nothing = 0.5')
expect(messages, 'no weight of `nothing`')
vim.cmd.ProblensWhatIf('power')
expect(shown, 'By the weight of power line 3, now 0.5')
expect(shown, 'ok becomes 0.045\n')

vim.cmd('ProblensWhatIf!')
expect(shown, 'ok: 0.045\n')
assert(not shown():find('What if'), shown())
assert(support.text(model):find('\n0.9::power.\n', 1, true), support.text(model))
local table_text = support.text(vim.fn.bufnr('links.csv'))
assert(table_text == 'from;to;p\na;b;25%\nb;c;80%', table_text)

vim.cmd('ProblensWhatIf! spare = 1')
expect(messages, 'Nothing was edited')
expect(shown, 'ok becomes 0.18\n')
vim.cmd.ProblensWhatIf()
expect(function()
  return shown():sub(1, 9)
end, 'ok: 0.045')
