local support = require('support')
local expect, hints, hover = support.expect, support.hints, support.hover

local function errors()
  return vim.inspect(vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }))
end

vim.lsp.config('problens', { settings = { problens = { digits = 6 } } })
vim.cmd.edit('paths.pl')
expect(hints, '= 0.86')

support.press('6GfpK')
expect(hover, '0.72')
expect(hover, 'edge(b,c)')

vim.api.nvim_buf_set_text(0, 2, 0, 2, 3, { '1/3' })
expect(hints, '= 0.813333')

vim.fn.append('$', { 'evidence(edge(a, c)).', 'evidence(path(a, c), false).' })
expect(errors, 'contradictory-evidence')
local marked = vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
assert(#marked == 2 and marked[1].lnum == 6 and marked[2].lnum == 7, errors())

vim.cmd('edit! markup.rkt')
expect(hints, '= 0.25')
