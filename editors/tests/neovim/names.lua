-- Buffers that have no name, or get another.
local support = require('support')
local expect, expect_hints = support.expect, support.expect_hints

local function unnamed(weight)
  vim.cmd.enew()
  vim.fn.setline(1, { weight .. '::a.', 'query(a).' })
  vim.bo.filetype = 'problog'
  expect_hints(0, '= ' .. weight)
  return vim.api.nvim_get_current_buf()
end

local first, second = unnamed(0.125), unnamed(0.5)
vim.cmd.buffer(first)
vim.fn.append('$', '0.5::a.')
expect_hints(first, '= 0.5625')
vim.cmd.buffer(second)
vim.fn.append('$', { '% Nothing new.', 'b :- .' })
local function errors(buffer)
  return #vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR }) .. ' errors'
end
expect(function()
  return errors(second)
end, '1 errors')
assert(errors(first) == '0 errors')
vim.cmd('bdelete!')
assert(errors(nil) == '0 errors')

-- Writing needs a name, spares an existing file, and gives the buffer that name.
vim.cmd.buffer(first)
local has_written, message = pcall(vim.cmd.write)
assert(not has_written and message:find('E32') and vim.bo.modified, message)
has_written, message = pcall(vim.cmd.write, 'paths.pl')
assert(not has_written and message:find('E13'), message)
vim.cmd.write('saved.pl')
assert(vim.fn.expand('%') == 'saved.pl' and not vim.bo.modified, vim.fn.expand('%'))
assert(vim.deep_equal(vim.fn.readfile('saved.pl'), { '0.125::a.', 'query(a).', '0.5::a.' }))
vim.fn.setline(1, '0.25::a.')
expect_hints(first, '= 0.625')
vim.cmd.write()

local third = unnamed(0.75)
vim.cmd.saveas('third.pl')
assert(vim.fn.readfile('third.pl')[1] == '0.75::a.' and not vim.bo.modified)
vim.fn.setline(1, '0.375::a.')
expect_hints(third, '= 0.375')

-- After a rename the buffer is followed under its new name, and the old file from the disk.
local user = support.open('user.pl', { ':- consult(third).', 'query(a).' })
expect(support.hints, '= 0.375')
vim.cmd.buffer(third)
vim.cmd.file('renamed.pl')
vim.fn.setline(1, '0.0625::a.')
expect_hints(third, '= 0.0625')
expect(function()
  return support.hints(user)
end, '= 0.75')
