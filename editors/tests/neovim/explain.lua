local support = require('support')
local expect, press = support.expect, support.press

vim.cmd.edit('paths.pl')
local model = vim.api.nvim_get_current_buf()
expect(support.hints, '= 0.86')

press('6Gfp:ProblensExplain<CR>')
local view = vim.api.nvim_get_current_buf()
local function explanation()
  return support.text(view)
end
assert(view ~= model)
expect(explanation, '0.86')
expect(explanation, '0.72')

assert(vim.fn.search([[^\s*edge(b,c)]]) > 0, explanation())
press('<CR>')
assert(vim.api.nvim_get_current_buf() == model)
assert(vim.fn.line('.') == 2, vim.fn.line('.'))

-- It follows edits, even those that move the query.
vim.api.nvim_buf_set_lines(model, 2, 3, false, { '', '0.1::edge(a, c).' })
expect(explanation, '0.748')

vim.cmd.ProblensExplain('path(c,a)')
expect(explanation, 'path(c,a)')
press('q')
assert(not vim.api.nvim_buf_is_valid(view))

-- The code action opens it too.
press('7G0fp')
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.title:find('Explain') ~= nil
  end,
})
expect(support.text, '0.748')

-- It follows a loaded file that changes on disk.
vim.fn.writefile({ '0.3::rain.' }, 'weights.pl')
vim.fn.writefile({ ":- consult('weights.pl').", 'query(rain).' }, 'loads.pl')
vim.cmd.split('loads.pl')
expect(support.hints, '= 0.3')
vim.cmd.ProblensExplain('rain')
expect(support.text, 'rain: 0.3')
vim.fn.writefile({ '0.75::rain.' }, 'weights.pl')
expect(support.text, 'rain: 0.75')

-- It follows the model to a new name, and shows no number once the model is closed.
local explained = vim.api.nvim_get_current_buf()
local function shown()
  return support.text(explained)
end
vim.cmd.wincmd('p')
vim.cmd.file('moved.pl')
vim.fn.append('$', '0.5::rain.')
expect(shown, 'rain: 0.875')
vim.cmd('bdelete!')
expect(shown, 'The model is closed')
